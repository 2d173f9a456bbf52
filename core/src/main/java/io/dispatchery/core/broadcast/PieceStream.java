package io.dispatchery.core.broadcast;

import io.dispatchery.core.host.HeapReserve;
import java.io.InputStream;
import java.util.function.IntFunction;

/** The pieces of a broadcast as one stream, which holds one piece at a time. */
final class PieceStream extends InputStream {
    private final int count;
    private final IntFunction<byte[]> pieces;
    private int next;
    private byte[] piece = {};
    private int position;

    /** @param pieces is asked for each piece once, in their order */
    PieceStream(int count, IntFunction<byte[]> pieces) {
        this.count = count;
        this.pieces = pieces;
    }

    @Override
    public int read() {
        return hasMore() ? piece[position++] & 0xFF : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
        if (length == 0) {
            return 0;
        } else if (!hasMore()) {
            return -1;
        }
        int part = Math.min(length, piece.length - position);
        System.arraycopy(piece, position, target, offset, part);
        position += part;
        return part;
    }

    private boolean hasMore() {
        // A value that does not fit must fail its reader, and not the JVM's other threads.
        if (next > 0 && HeapReserve.isRunningOut()) {
            throw new OutOfMemoryError("the heap is running out");
        }
        while (position == piece.length && next < count) {
            piece = pieces.apply(next++);
            position = 0;
        }
        return position < piece.length;
    }
}
