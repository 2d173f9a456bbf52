package io.dispatchery.core.serializer.graph;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Arrays of primitives: a tag, a count and the items, copied in bulk. None is made before its bytes have arrived. */
public final class PrimitiveArrays {
    private static final int PART_BYTES = 64 << 10;

    private PrimitiveArrays() {}

    static boolean includes(Object value) {
        return value.getClass().isArray() && !(value instanceof Object[]);
    }

    /** Returns false, with nothing written, if the value is no such array. */
    public static boolean write(Object value, ByteSink sink) {
        if (value instanceof byte[] array) {
            sink.write(Tag.BYTES);
            sink.writeBytes(array);
        } else if (includes(value)) {
            putItems(value, 0, Array.getLength(value), writeHead(value, sink), sink);
        } else {
            return false;
        }
        return true;
    }

    /** Writes such an array, and lets the sink be emptied after each part. */
    static void writeInParts(Object array, ByteSink sink, Runnable afterPart) {
        int width = writeHead(array, sink);
        for (int from = 0, length = Array.getLength(array); from < length; ) {
            int count = Math.min(length - from, PART_BYTES / width);
            putItems(array, from, count, width, sink);
            from += count;
            afterPart.run();
        }
    }

    /** Writes the tag and the count, and returns the width of an item. */
    private static int writeHead(Object array, ByteSink sink) {
        int tag = tagOf(array);
        sink.write(tag);
        sink.writeVarLong(Array.getLength(array));
        return widthOf(tag);
    }

    private static void putItems(Object value, int from, int count, int width, ByteSink sink) {
        int size = size(count, width);
        int at = sink.extend(size);
        ByteBuffer room = ByteBuffer.wrap(sink.array(), at, size).order(ByteOrder.LITTLE_ENDIAN);
        if (value instanceof long[] array) {
            room.asLongBuffer().put(array, from, count);
        } else if (value instanceof double[] array) {
            room.asDoubleBuffer().put(array, from, count);
        } else if (value instanceof int[] array) {
            room.asIntBuffer().put(array, from, count);
        } else if (value instanceof float[] array) {
            room.asFloatBuffer().put(array, from, count);
        } else if (value instanceof short[] array) {
            room.asShortBuffer().put(array, from, count);
        } else if (value instanceof char[] array) {
            room.asCharBuffer().put(array, from, count);
        } else if (value instanceof byte[] array) {
            room.put(array, from, count);
        } else if (value instanceof boolean[] array) {
            for (int i = from; i < from + count; i++) {
                room.put((byte) (array[i] ? 1 : 0));
            }
        }
    }

    /** Reads the items in parts, so that a source over a stream need not hold a second copy of them. */
    public static Object read(int tag, ByteSource source) {
        int length = source.readCount();
        if (tag == Tag.BYTES && length <= PART_BYTES) {
            int at = source.take(length);
            return Arrays.copyOfRange(source.array(), at, at + length);
        }
        int width = widthOf(tag);
        if (!source.hasAtLeast(size(length, width))) {
            throw new MalformedBytesException("the data ends before an array of " + length + " items does");
        }
        Object array = newArray(tag, length);
        for (int from = 0; from < length; ) {
            int count = Math.min(length - from, PART_BYTES / width);
            getItems(array, from, count, width, source);
            from += count;
        }
        return array;
    }

    static char[] readChars(ByteSource source) {
        return (char[]) read(Tag.CHARS, source);
    }

    private static void getItems(Object value, int from, int count, int width, ByteSource source) {
        int at = source.take(count * width);
        ByteBuffer items = ByteBuffer.wrap(source.array(), at, count * width).order(ByteOrder.LITTLE_ENDIAN);
        if (value instanceof long[] array) {
            items.asLongBuffer().get(array, from, count);
        } else if (value instanceof double[] array) {
            items.asDoubleBuffer().get(array, from, count);
        } else if (value instanceof int[] array) {
            items.asIntBuffer().get(array, from, count);
        } else if (value instanceof float[] array) {
            items.asFloatBuffer().get(array, from, count);
        } else if (value instanceof short[] array) {
            items.asShortBuffer().get(array, from, count);
        } else if (value instanceof char[] array) {
            items.asCharBuffer().get(array, from, count);
        } else if (value instanceof byte[] array) {
            items.get(array, from, count);
        } else if (value instanceof boolean[] array) {
            for (int i = from; i < from + count; i++) {
                array[i] = items.get() != 0;
            }
        }
    }

    private static int tagOf(Object array) {
        if (array instanceof long[]) {
            return Tag.LONGS;
        } else if (array instanceof double[]) {
            return Tag.DOUBLES;
        } else if (array instanceof int[]) {
            return Tag.INTS;
        } else if (array instanceof float[]) {
            return Tag.FLOATS;
        } else if (array instanceof short[]) {
            return Tag.SHORTS;
        } else if (array instanceof char[]) {
            return Tag.CHARS;
        }
        return array instanceof byte[] ? Tag.BYTES : Tag.BOOLEANS;
    }

    private static int widthOf(int tag) {
        return switch (tag) {
            case Tag.LONGS, Tag.DOUBLES -> Long.BYTES;
            case Tag.INTS, Tag.FLOATS -> Integer.BYTES;
            case Tag.SHORTS, Tag.CHARS -> Short.BYTES;
            default -> 1;
        };
    }

    private static Object newArray(int tag, int length) {
        return switch (tag) {
            case Tag.BYTES -> new byte[length];
            case Tag.LONGS -> new long[length];
            case Tag.DOUBLES -> new double[length];
            case Tag.INTS -> new int[length];
            case Tag.FLOATS -> new float[length];
            case Tag.SHORTS -> new short[length];
            case Tag.CHARS -> new char[length];
            case Tag.BOOLEANS -> new boolean[length];
            default -> throw new IllegalArgumentException("no array has the tag " + tag);
        };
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

    /** Saturates at a size that sinks and sources refuse. */
    private static int size(int count, int width) {
        return (int) Math.min(Integer.MAX_VALUE, (long) count * width);
    }
}
