package io.dispatchery.core.serializer.graph;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Gives one object for a short string that is read again and again, such as a status or the key of a parsed map. That saves making
 * it, keeping it and hashing it. For one thread.
 */
final class RecentStrings {
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int SLOT_BITS = 8;
    private static final int TWO_WORDS = 2 * Long.BYTES;

    /** Two for each slot: the string's bytes, zeros, and its length in the last byte. */
    private final long[] words = new long[2 << SLOT_BITS];

    /** A string is kept only when it comes a second time, since storing a reference costs more than storing words. */
    private final @Nullable String[] strings = new String[1 << SLOT_BITS];

    String latin1(byte[] bytes, int from, int length) {
        if (length >= TWO_WORDS || from > bytes.length - TWO_WORDS) {
            return Scalars.latin1(bytes, from, length);
        }
        long low = (long) WORD.get(bytes, from) & mask(length);
        long high = ((long) WORD.get(bytes, from + Long.BYTES) & mask(length - Long.BYTES)) | (long) length << 56;
        int slot = (int) ((low * 0x9E3779B97F4A7C15L + high * 0xC2B2AE3D27D4EB4FL) >>> (Long.SIZE - SLOT_BITS));
        boolean repeated = words[2 * slot] == low && words[2 * slot + 1] == high;
        String text = repeated ? strings[slot] : null;
        if (text == null) {
            text = Scalars.latin1(bytes, from, length);
            words[2 * slot] = low;
            words[2 * slot + 1] = high;
            strings[slot] = repeated ? text : null;
        }
        return text;
    }

    private static long mask(int bytes) {
        return bytes >= Long.BYTES ? -1 : (1L << (Byte.SIZE * Math.max(0, bytes))) - 1;
    }
}
