package io.dispatchery.core.serializer;

import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamField;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The classes of random graphs. Each holds any objects, in a way of its own. */
final class GraphSamples {
    private GraphSamples() {}

    /** An object that can be given its contents after it is made, and so can be part of a cycle. */
    interface Holder extends Serializable {
        void hold(Object first, Object second);

        /** All that can be seen of the object. */
        List<Object> state();
    }

    static class NotSerializableBase {
        int lost = 7;
    }

    static class Base extends NotSerializableBase implements Holder {
        private Object first;
        private Object second;
        private long number;
        private transient String cache;

        @Override
        public void hold(Object one, Object two) {
            first = one;
            second = two;
            number = lost = -3;
            cache = "cached";
        }

        @Override
        public List<Object> state() {
            return Arrays.asList(first, second, number, lost, cache);
        }
    }

    /** It has a field of the same name as its superclass. */
    static class Derived extends Base {
        @SuppressWarnings("HidingField")
        private Object first;

        @Override
        public void hold(Object one, Object two) {
            super.hold(two, 'c');
            first = one;
        }

        @Override
        public List<Object> state() {
            return Arrays.asList(first, super.state());
        }
    }

    static final class Hooked extends Derived {
        private float weight;
        private transient Object extra;
        private transient Object fresh;
        private transient String text;

        @Override
        public void hold(Object one, Object two) {
            super.hold(one, null);
            weight = 1.5f;
            extra = two;
            fresh = new int[] {1};
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.defaultWriteObject();
            out.writeUTF("\u65e5".repeat(100));
            out.writeObject(extra);
            out.writeDouble(-0.0);
            out.writeUnshared(fresh);
            out.writeObject(fresh);
            out.writeLong(1);
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            text = in.readUTF();
            extra = in.readObject();
            text += in.readDouble();
            fresh = new Object[] {in.readUnshared(), in.readObject()};
        }

        @Override
        public List<Object> state() {
            return Arrays.asList(weight, extra, fresh, text, super.state());
        }
    }

    static final class Renamed implements Holder {
        @SuppressWarnings("UnusedVariable") // Serialization reads it.
        private static final ObjectStreamField[] serialPersistentFields = {
            new ObjectStreamField("left", Object.class),
            new ObjectStreamField("right", Object.class),
            new ObjectStreamField("unset", short.class)
        };

        private List<Object> both;

        @Override
        public void hold(Object first, Object second) {
            both = Arrays.asList(first, second);
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.putFields().put("left", both.get(0));
            out.putFields().put("right", both.get(1));
            out.writeFields();
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            ObjectInputStream.GetField fields = in.readFields();
            both = Arrays.asList(fields.get("left", null), fields.get("right", null), fields.get("unset", (short) 9));
        }

        @Override
        public List<Object> state() {
            return both;
        }
    }

    public static final class External implements Holder, Externalizable {
        private Object first;
        private Object second;

        public External() {}

        @Override
        public void hold(Object one, Object two) {
            first = one;
            second = two;
        }

        @Override
        public void writeExternal(ObjectOutput out) throws IOException {
            out.writeObject(first);
            out.writeBoolean(true);
            out.writeObject(second);
        }

        @Override
        public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
            first = in.readObject();
            second = in.readBoolean() ? in.readObject() : "misread";
        }

        @Override
        public List<Object> state() {
            return Arrays.asList(first, second);
        }
    }

    /** It arrives as an object of another class. */
    static final class Replaced extends Base {
        private Object writeReplace() {
            Derived replacement = new Derived();
            replacement.hold(state().get(1), state().get(0));
            return replacement;
        }
    }

    /** It arrives as another object, except in a cycle, which has already seen the first. */
    static final class Resolved extends Base {
        private Object readResolve() {
            return new Object[] {state().get(0), state().get(1)};
        }
    }

    static final class LabelledList extends ArrayList<Object> implements Holder {
        private Object label;

        @Override
        public void hold(Object first, Object second) {
            add(first);
            label = second;
        }

        @Override
        public List<Object> state() {
            return Arrays.asList(label, toArray());
        }
    }

    record Both(Object first, Object second, int number) implements Serializable {}
}
