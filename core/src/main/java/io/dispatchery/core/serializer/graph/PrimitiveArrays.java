package io.dispatchery.core.serializer.graph;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Arrays of primitives: a tag, a count and the items, copied in bulk. None is made before its bytes have arrived. */
public final class PrimitiveArrays {
    private PrimitiveArrays() {}

    static boolean includes(Object value) {
        return value.getClass().isArray() && !(value instanceof Object[]);
    }

    /** Returns false, with nothing written, if the value is no such array. */
    public static boolean write(Object value, ByteSink sink) {
        if (value instanceof byte[] array) {
            sink.write(Tag.BYTES);
            sink.writeBytes(array);
        } else if (value instanceof long[] array) {
            room(Tag.LONGS, array.length, Long.BYTES, sink).asLongBuffer().put(array);
        } else if (value instanceof double[] array) {
            room(Tag.DOUBLES, array.length, Double.BYTES, sink).asDoubleBuffer().put(array);
        } else if (value instanceof int[] array) {
            room(Tag.INTS, array.length, Integer.BYTES, sink).asIntBuffer().put(array);
        } else if (value instanceof float[] array) {
            room(Tag.FLOATS, array.length, Float.BYTES, sink).asFloatBuffer().put(array);
        } else if (value instanceof short[] array) {
            room(Tag.SHORTS, array.length, Short.BYTES, sink).asShortBuffer().put(array);
        } else if (value instanceof char[] array) {
            room(Tag.CHARS, array.length, Character.BYTES, sink).asCharBuffer().put(array);
        } else if (value instanceof boolean[] array) {
            ByteBuffer room = room(Tag.BOOLEANS, array.length, 1, sink);
            for (boolean flag : array) {
                room.put((byte) (flag ? 1 : 0));
            }
        } else {
            return false;
        }
        return true;
    }

    public static Object read(int tag, ByteSource source) {
        return switch (tag) {
            case Tag.BYTES -> {
                int length = source.readCount();
                int at = source.take(length);
                yield Arrays.copyOfRange(source.array(), at, at + length);
            }
            case Tag.LONGS -> {
                LongBuffer items = items(Long.BYTES, source).asLongBuffer();
                long[] array = new long[items.remaining()];
                items.get(array);
                yield array;
            }
            case Tag.DOUBLES -> {
                DoubleBuffer items = items(Double.BYTES, source).asDoubleBuffer();
                double[] array = new double[items.remaining()];
                items.get(array);
                yield array;
            }
            case Tag.INTS -> {
                IntBuffer items = items(Integer.BYTES, source).asIntBuffer();
                int[] array = new int[items.remaining()];
                items.get(array);
                yield array;
            }
            case Tag.FLOATS -> {
                FloatBuffer items = items(Float.BYTES, source).asFloatBuffer();
                float[] array = new float[items.remaining()];
                items.get(array);
                yield array;
            }
            case Tag.SHORTS -> {
                ShortBuffer items = items(Short.BYTES, source).asShortBuffer();
                short[] array = new short[items.remaining()];
                items.get(array);
                yield array;
            }
            case Tag.CHARS -> readChars(source);
            case Tag.BOOLEANS -> {
                ByteBuffer items = items(1, source);
                boolean[] array = new boolean[items.remaining()];
                for (int i = 0; i < array.length; i++) {
                    array[i] = items.get() != 0;
                }
                yield array;
            }
            default -> throw new IllegalArgumentException("no array has the tag " + tag);
        };
    }

    static char[] readChars(ByteSource source) {
        CharBuffer items = items(Character.BYTES, source).asCharBuffer();
        char[] array = new char[items.remaining()];
        items.get(array);
        return array;
    }

    /** Returns null if the value is no such array. */
    public static @Nullable Object copy(Object value) {
        if (value instanceof byte[] array) {
            return array.clone();
        } else if (value instanceof long[] array) {
            return array.clone();
        } else if (value instanceof double[] array) {
            return array.clone();
        } else if (value instanceof int[] array) {
            return array.clone();
        } else if (value instanceof float[] array) {
            return array.clone();
        } else if (value instanceof short[] array) {
            return array.clone();
        } else if (value instanceof char[] array) {
            return array.clone();
        } else if (value instanceof boolean[] array) {
            return array.clone();
        }
        return null;
    }

    /** Writes the tag and the count, and returns where the items go in the sink's array. */
    static int reserve(int tag, int count, int width, ByteSink sink) {
        sink.write(tag);
        sink.writeVarLong(count);
        return sink.extend(size(count, width));
    }

    private static ByteBuffer room(int tag, int count, int width, ByteSink sink) {
        int at = reserve(tag, count, width, sink);
        return ByteBuffer.wrap(sink.array(), at, sink.size() - at).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static ByteBuffer items(int width, ByteSource source) {
        int size = size(source.readCount(), width);
        int at = source.take(size);
        return ByteBuffer.wrap(source.array(), at, size).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Saturates at a size that sinks and sources refuse. */
    private static int size(int count, int width) {
        return (int) Math.min(Integer.MAX_VALUE, (long) count * width);
    }
}
