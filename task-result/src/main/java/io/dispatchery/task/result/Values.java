package io.dispatchery.task.result;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import org.jspecify.annotations.Nullable;

/** The result of a {@link ValueTask}. It holds the value, or else the length of the block that does. */
public final class Values {
    /** A value whose encoding is no longer than this is in the result. */
    public static final int SMALL_BYTES = 8 << 10;

    static final int HEADER_BYTES = 1;

    private static final int HELD = 0;
    private static final int IN_BLOCK = 1;

    private Values() {}

    /** A result that holds the value, however large it is. */
    public static ByteSink encode(@Nullable Object value, Serializer serializer) {
        ByteSink result = startResult();
        try (Serializer.Codec codec = serializer.codec()) {
            codec.write(value, result);
        }
        return result;
    }

    /** A result that the value's encoding is yet to be added to. */
    static ByteSink startResult() {
        ByteSink result = new ByteSink();
        result.write(HELD);
        return result;
    }

    /** A result that an encoding of this length is yet to be copied into, after the header. */
    static byte[] holding(int length) {
        byte[] result = new byte[HEADER_BYTES + length];
        result[0] = HELD;
        return result;
    }

    static byte[] inBlock(long length, int segment) {
        ByteSink result = new ByteSink();
        result.write(IN_BLOCK);
        result.writeVarLong(length);
        result.writeVarLong(segment);
        return result.toByteArray();
    }

    public static boolean holdsValue(byte[] result) {
        return result[0] == HELD;
    }

    /** The length of the value's encoding. */
    public static long length(byte[] result) {
        return holdsValue(result) ? result.length - HEADER_BYTES : body(result).readVarLong();
    }

    /** The value of a result that {@linkplain #holdsValue holds} it. */
    public static @Nullable Object decode(byte[] result, Serializer serializer) {
        try (Serializer.Codec codec = serializer.codec()) {
            return codec.read(body(result));
        }
    }

    /** Where in the block the value is, if the result does not hold it. */
    static int segment(byte[] result) {
        ByteSource body = body(result);
        body.readVarLong();
        return body.readCount();
    }

    static ByteSource body(byte[] result) {
        return new ByteSource(result, HEADER_BYTES, result.length - HEADER_BYTES);
    }
}
