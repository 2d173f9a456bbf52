package io.dispatchery.core.serializer.field;

import io.dispatchery.api.task.PermanentFailureException;
import java.lang.reflect.Constructor;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Deals with a value that its field cannot hold, as happens when {@code writeReplace} gives one of another class. */
public final class Misfits {
    private Misfits() {}

    /** The value as the field can hold it. */
    public static @Nullable Object fit(Fields.Slot slot, @Nullable Object value) throws ReflectiveOperationException {
        return value == null || slot.type().isPrimitive() || slot.type().isInstance(value)
                ? value
                : convert(slot, value);
    }

    /** A library's map that travels as one of the JDK's, as Gson's does, is made again and filled. */
    @SuppressWarnings("unchecked") // The entries are those that a map of this class had.
    private static Object convert(Fields.Slot slot, Object value) throws ReflectiveOperationException {
        if (value instanceof Map<?, ?> entries && Map.class.isAssignableFrom(slot.type())) {
            for (Constructor<?> constructor : slot.type().getConstructors()) {
                if (constructor.getParameterCount() == 0 && constructor.trySetAccessible()) {
                    Map<Object, Object> map = (Map<Object, Object>) constructor.newInstance();
                    map.putAll(entries);
                    return map;
                }
            }
        }
        throw error(slot, value);
    }

    static PermanentFailureException error(Fields.Slot slot, @Nullable Object value) {
        return new PermanentFailureException("cannot read " + slot + ": it is a "
                + slot.type().getTypeName()
                + ", and its value arrived as "
                + (value == null ? "null" : "a " + value.getClass().getTypeName())
                + ", as a writeReplace or readResolve method can cause. Give the field a type that holds both, or"
                + " register a Kryo serializer for " + slot.owner().getName() + " with the setting kryo.serializers");
    }
}
