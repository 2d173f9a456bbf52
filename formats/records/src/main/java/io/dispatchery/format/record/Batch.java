package io.dispatchery.format.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/** The values of several records, by column, and the row to build next. Primitive fields are not boxed in it. */
public final class Batch {
    private final long[][] bits;
    private final @Nullable Object[][] objects;
    private int row;

    public Batch(int fields) {
        bits = new long[fields][];
        objects = new Object[fields][];
    }

    /** A primitive's value as a {@code long}: the number itself, 0 or 1, or the bits of a float or a double. */
    public static long bitsOf(Object value) {
        if (value instanceof Double number) {
            return Double.doubleToRawLongBits(number);
        } else if (value instanceof Float number) {
            return Float.floatToRawIntBits(number);
        } else if (value instanceof Boolean flag) {
            return flag ? 1 : 0;
        }
        return value instanceof Character letter ? letter : ((Number) value).longValue();
    }

    /** Sets the values of a primitive field, in the form that {@link #bitsOf} gives. */
    public void setBits(int field, long[] values) {
        bits[field] = values;
    }

    public void setObjects(int field, @Nullable Object[] values) {
        objects[field] = values;
    }

    public void moveTo(int next) {
        row = next;
    }

    /** A handle that takes a batch, and returns a field's value in its current row. */
    static MethodHandle reader(int field, Class<?> type) {
        String name = !type.isPrimitive()
                ? "object"
                : type == double.class ? "asDouble" : type == float.class ? "asFloat" : "whole";
        Class<?> result = name.equals("object") ? Object.class : name.equals("whole") ? long.class : type;
        try {
            MethodHandle reader = MethodHandles.insertArguments(
                    MethodHandles.lookup().findVirtual(Batch.class, name, MethodType.methodType(result, int.class)),
                    1,
                    field);
            return type.isPrimitive()
                    ? MethodHandles.explicitCastArguments(reader, MethodType.methodType(type, Batch.class))
                    : reader;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Batch lacks its method " + name, e);
        }
    }

    @Nullable
    Object object(int field) {
        return objects[field][row];
    }

    long whole(int field) {
        return bits[field][row];
    }

    double asDouble(int field) {
        return Double.longBitsToDouble(whole(field));
    }

    float asFloat(int field) {
        return Float.intBitsToFloat((int) whole(field));
    }
}
