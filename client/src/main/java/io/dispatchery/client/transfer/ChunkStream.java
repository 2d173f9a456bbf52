package io.dispatchery.client.transfer;

import java.io.InputStream;
import java.util.function.IntFunction;

/** The bytes of numbered chunks, up to the first that is empty. */
final class ChunkStream extends InputStream {
    private final IntFunction<byte[]> chunks;
    private byte[] chunk = {};
    private int position;
    private int next;
    private boolean ended;

    /** @param chunks is asked for each number once, from zero up */
    ChunkStream(IntFunction<byte[]> chunks) {
        this.chunks = chunks;
    }

    @Override
    public int read() {
        return hasMore() ? chunk[position++] & 0xFF : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
        if (length == 0) {
            return 0;
        } else if (!hasMore()) {
            return -1;
        }
        int count = Math.min(length, chunk.length - position);
        System.arraycopy(chunk, position, target, offset, count);
        position += count;
        return count;
    }

    private boolean hasMore() {
        if (position == chunk.length && !ended) {
            chunk = chunks.apply(next);
            next++;
            position = 0;
            ended = chunk.length == 0;
        }
        return !ended;
    }
}
