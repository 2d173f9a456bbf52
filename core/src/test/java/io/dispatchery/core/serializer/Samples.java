package io.dispatchery.core.serializer;

import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** The kinds of class that users write. */
final class Samples {
    private Samples() {}

    interface Fn<A, B> extends Function<A, B>, Serializable {}

    interface Source<T> extends Supplier<T>, Serializable {}

    public record Point(int x, int y) implements Serializable {}

    record Plain(String name, long count) {}

    record Two<A, B>(A first, B second) {}

    record Table(List<String> names, Map<String, List<Integer>> rows) implements Serializable {}

    record Doubling(int value) implements Serializable {
        @Override
        public int value() {
            return 2 * value;
        }
    }

    record Parent(List<Object> children) implements Serializable {}

    enum Operation {
        PLUS {
            @Override
            int apply(int a, int b) {
                return a + b;
            }
        },
        TIMES {
            @Override
            int apply(int a, int b) {
                return a * b;
            }
        };

        abstract int apply(int a, int b);
    }

    /** Not serializable, and has no constructor without arguments. */
    static final class Box {
        Object content;

        Box(Object content) {
            this.content = content;
        }
    }

    static final class Link implements Serializable {
        Object next;
    }

    static final class Outer implements Serializable {
        final int base;

        Outer(int base) {
            this.base = base;
        }

        Fn<Integer, Integer> adder() {
            return x -> x + base;
        }

        final class Inner implements Serializable {
            int base() {
                return base;
            }
        }
    }

    static final class Friend implements Serializable {
        final Set<Friend> friends = new HashSet<>();
        final String name;

        Friend(String name) {
            this.name = name;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Friend friend && Objects.equals(name, friend.name);
        }

        @Override
        public int hashCode() {
            return Objects.hashCode(name);
        }
    }

    static final class LabelledList extends ArrayList<String> {
        String label;
    }

    static final class LabelledMap extends HashMap<String, Integer> {
        String label;
    }

    static final class SeededList extends ArrayList<String> {
        SeededList() {
            add("seed");
        }
    }

    static final class Hooked implements Serializable {
        transient int value;

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.defaultWriteObject();
            out.writeInt(value);
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            value = in.readInt();
        }
    }

    static final class Rebuilt implements Serializable {
        String text = "abc";
        transient int length;

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            length = text.length();
        }
    }

    static final class Singleton implements Serializable {
        static final Singleton INSTANCE = new Singleton();

        private Object readResolve() {
            return INSTANCE;
        }
    }

    static final class Proxied implements Serializable {
        final transient int value;

        Proxied(int value) {
            this.value = value;
        }

        private Object writeReplace() {
            return new Form(value);
        }

        private record Form(int value) implements Serializable {
            private Object readResolve() {
                return new Proxied(value);
            }
        }
    }

    public static final class External implements Externalizable {
        transient int value;

        public External() {}

        @Override
        public void writeExternal(ObjectOutput out) throws IOException {
            out.writeInt(value);
        }

        @Override
        public void readExternal(ObjectInput in) throws IOException {
            value = in.readInt();
        }
    }

    static final class Initialized implements Serializable {
        transient String cache = "initial";
    }

    static class Base {
        String inherited = "from the constructor";
    }

    static final class Derived extends Base implements Serializable {}

    static final class Unshared implements Serializable {
        transient Object first;
        transient Object second;

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeUnshared(first);
            out.writeUnshared(second);
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            first = in.readUnshared();
            second = in.readUnshared();
        }
    }

    static final class Rejected extends Exception {
        final Object detail;

        Rejected(String message, Object detail) {
            super(message);
            this.detail = detail;
        }
    }

    static int twice(int value) {
        return 2 * value;
    }
}
