package io.dispatchery.core.serializer.field;

import io.dispatchery.core.serializer.graph.GraphReader;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The serializable fields of a closed class, from Java 24 on. The JDK offers a {@code writeObject} and a {@code
 * readObject} for any class, which move all its fields through a {@code PutField} and a {@code GetField}.
 */
final class DefaultHookFields extends Fields {
    // The JDK offers none if some field exists only in the serialized form. The hooks of such a class do the work.
    private final @Nullable MethodHandle getter;
    private final @Nullable MethodHandle setter;
    private final List<String> names = names();

    private DefaultHookFields(Class<?> owner, List<Slot> slots) {
        super(owner, slots);
        getter = find("defaultWriteObject", ObjectOutputStream.class);
        setter = find("defaultReadObject", ObjectInputStream.class);
    }

    static Fields of(Class<?> owner, List<Slot> slots) {
        return new DefaultHookFields(owner, slots);
    }

    private @Nullable MethodHandle find(String hook, Class<?> stream) {
        MethodHandle handle = JdkAccess.hook(hook, owner);
        return handle == null ? null : handle.asType(MethodType.methodType(void.class, Object.class, stream));
    }

    private MethodHandle require(@Nullable MethodHandle handle) throws NotSerializableException {
        if (handle == null) {
            throw new NotSerializableException("the serialPersistentFields of " + owner.getName()
                    + " name a field that it lacks, and its package is not open to reflection");
        }
        return handle;
    }

    @Override
    public @Nullable Object get(Object target, int index) throws Throwable {
        return getAll(target)[index];
    }

    @Override
    public void set(Object target, int index, @Nullable Object value) throws Throwable {
        @Nullable Object[] values = getAll(target);
        values[index] = value;
        setAll(target, new ReadValues(this, names, values));
    }

    @Override
    public @Nullable Object[] getAll(Object target) throws Throwable {
        WrittenValues values = new WrittenValues(this);
        require(getter).invokeExact(target, (ObjectOutputStream) new Receiver(values));
        return values.toArray();
    }

    @Override
    public void readAll(Object target, GraphReader in) throws Throwable {
        setAll(target, ReadValues.read(this, names, in));
    }

    @Override
    public void setAll(Object target, ReadValues values) throws Throwable {
        require(setter).invokeExact(target, (ObjectInputStream) new Giver(values));
    }

    private static final class Receiver extends ObjectOutputStream {
        private final PutField values;

        Receiver(PutField values) throws IOException {
            this.values = values;
        }

        @Override
        public PutField putFields() {
            return values;
        }

        @Override
        public void writeFields() {}
    }

    private static final class Giver extends ObjectInputStream {
        private final GetField values;

        Giver(GetField values) throws IOException {
            this.values = values;
        }

        @Override
        public GetField readFields() {
            return values;
        }
    }
}
