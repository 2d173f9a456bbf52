package io.dispatchery.core.serializer.field;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The serializable fields of a closed class, up to Java 23, through {@code sun.misc.Unsafe}. */
final class UnsafeFields extends Fields {
    /** The box is the class of the values that the field takes. */
    private record Access(Long offset, Method getter, Method setter, Class<?> box) {}

    private final Object unsafe;
    /** Null stands for a field that exists only in the serialized form. */
    private final @Nullable Access[] accesses;

    private UnsafeFields(Class<?> owner, List<Slot> slots) throws ReflectiveOperationException {
        super(owner, slots);
        Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        unsafe = instance.get(null);
        accesses = new Access[slots.size()];
        for (int i = 0; i < accesses.length; i++) {
            Field field = slots.get(i).field();
            accesses[i] = field == null ? null : accessTo(field);
        }
    }

    static Fields of(Class<?> owner, List<Slot> slots) {
        try {
            return new UnsafeFields(owner, slots);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JVM gives no access to the fields of " + owner.getName(), e);
        }
    }

    private Access accessTo(Field field) throws ReflectiveOperationException {
        Class<?> api = unsafe.getClass();
        Class<?> kind = field.getType().isPrimitive() ? field.getType() : Object.class;
        String suffix = Character.toUpperCase(kind.getSimpleName().charAt(0))
                + kind.getSimpleName().substring(1);
        return new Access(
                (Long) api.getMethod("objectFieldOffset", Field.class).invoke(unsafe, field),
                api.getMethod("get" + suffix, Object.class, long.class),
                api.getMethod("put" + suffix, Object.class, long.class, kind),
                MethodType.methodType(field.getType()).wrap().returnType());
    }

    @Override
    public @Nullable Object get(Object target, int index) throws ReflectiveOperationException {
        Access access = accesses[index];
        return access == null ? slots.get(index).zero() : access.getter.invoke(unsafe, checked(target), access.offset);
    }

    @Override
    public void set(Object target, int index, @Nullable Object value) throws ReflectiveOperationException {
        Access access = accesses[index];
        if (access == null) {
            return;
        } else if (value == null ? slots.get(index).type().isPrimitive() : !access.box.isInstance(value)) {
            throw Misfits.error(slots.get(index), value);
        }
        access.setter.invoke(unsafe, checked(target), access.offset, value);
    }

    /** Nothing else checks that an offset is used on an object of its class. */
    private Object checked(Object target) {
        return owner.cast(requireNonNull(target));
    }
}
