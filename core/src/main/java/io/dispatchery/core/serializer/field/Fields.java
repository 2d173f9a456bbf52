package io.dispatchery.core.serializer.field;

import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Refusal;
import io.dispatchery.core.serializer.graph.Scalars;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The fields of one class that travel, without those of its superclasses. Their order is the same in every JVM. */
public abstract class Fields {
    /** One field, which may exist only in the serialized form. */
    public record Slot(Class<?> owner, String name, Class<?> type, boolean unshared) implements Comparable<Slot> {
        /** Whether the field can hold no object of the user's, and so is never part of a cycle. */
        public boolean isLeaf() {
            return isScalar()
                    || (Classes.isJdk(type)
                            && (type == UUID.class
                                    || type.getPackageName().equals("java.math")
                                    || type.getPackageName().equals("java.time")));
        }

        public boolean isScalar() {
            return type.isPrimitive() || type.isEnum() || Scalars.includesType(type);
        }

        /** Leaves come first, so that an object has its identifying fields before a cycle puts it in a hash table. */
        @Override
        public int compareTo(Slot other) {
            return isLeaf() == other.isLeaf() ? name.compareTo(other.name) : isLeaf() ? -1 : 1;
        }

        /** Writes the field's value, and names the field if that is refused. */
        public void write(@Nullable Object value, GraphWriter out) {
            try {
                if (unshared) {
                    out.writeUnshared(value);
                } else {
                    out.write(value);
                }
            } catch (Refusal refusal) {
                throw refusal.in(toString());
            }
        }

        /** Reads a value for the field. */
        public @Nullable Object read(GraphReader in) throws ReflectiveOperationException {
            return Misfits.fit(this, in.read());
        }

        /** Returns null if the field exists only in the serialized form. */
        @Nullable
        Field field() {
            for (Field field : owner.getDeclaredFields()) {
                if (field.getName().equals(name)
                        && field.getType() == type
                        && !Modifier.isStatic(field.getModifiers())) {
                    return field;
                }
            }
            return null;
        }

        @Nullable
        Object zero() {
            return type.isPrimitive() ? Array.get(Array.newInstance(type, 1), 0) : null;
        }

        @Override
        public String toString() {
            return "field " + name + " of " + owner.getName();
        }
    }

    /** From this version on, {@code sun.misc.Unsafe} prints a warning, and the JDK offers default hooks in its place. */
    private static final int FIRST_JAVA_WITH_DEFAULT_HOOKS = 24;

    public final Class<?> owner;
    public final List<Slot> slots;

    Fields(Class<?> owner, List<Slot> slots) {
        this.owner = owner;
        this.slots = slots;
    }

    /** The fields that Java serialization writes for a serializable class. */
    public static Fields serializable(Class<?> type) {
        Fields open = declaresSerialForm(type) ? null : OpenFields.of(type);
        if (open != null) {
            return open;
        }
        List<Slot> slots = new ArrayList<>();
        for (ObjectStreamField field : ObjectStreamClass.lookup(type).getFields()) {
            slots.add(new Slot(type, field.getName(), field.getType(), field.isUnshared()));
        }
        Collections.sort(slots);
        open = OpenFields.of(type, slots);
        if (open != null) {
            return open;
        }
        return Runtime.version().feature() >= FIRST_JAVA_WITH_DEFAULT_HOOKS
                ? DefaultHookFields.of(type, slots)
                : UnsafeFields.of(type, slots);
    }

    private static boolean declaresSerialForm(Class<?> type) {
        for (Field field : type.getDeclaredFields()) {
            if (field.getName().equals("serialPersistentFields")) {
                return true;
            }
        }
        return false;
    }

    public abstract @Nullable Object get(Object target, int index) throws Throwable;

    public abstract void set(Object target, int index, @Nullable Object value) throws Throwable;

    public @Nullable Object[] getAll(Object target) throws Throwable {
        @Nullable Object[] values = new Object[slots.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = get(target, i);
        }
        return values;
    }

    /** Sets each field as soon as it is read, where that can be done cheaply. */
    public void readAll(Object target, GraphReader in) throws Throwable {
        for (int i = 0; i < slots.size(); i++) {
            set(target, i, in.read());
        }
    }

    public void setAll(Object target, ReadValues values) throws Throwable {
        for (int i = 0; i < slots.size(); i++) {
            Slot slot = slots.get(i);
            if (!values.defaulted(slot.name)) {
                set(target, i, values.get(slot.name, null));
            }
        }
    }

    /** Whether no field, transient or not, can be assigned, and no transient one holds anything. */
    public boolean isFrozen(Object target) throws IllegalAccessException {
        return false;
    }

    /** Returns -1 if there is no such field. */
    public final int indexOf(String name) {
        for (int i = 0; i < slots.size(); i++) {
            if (slots.get(i).name.equals(name)) {
                return i;
            }
        }
        return -1;
    }

    public final List<String> names() {
        List<String> names = new ArrayList<>();
        for (Slot slot : slots) {
            names.add(slot.name);
        }
        return names;
    }

    /** What must agree between two builds of the class. */
    public final String layout() {
        StringBuilder layout = new StringBuilder();
        for (Slot slot : slots) {
            layout.append(slot.type.getName()).append(' ').append(slot.name).append(';');
        }
        return layout.toString();
    }
}
