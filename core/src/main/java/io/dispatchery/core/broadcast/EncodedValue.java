package io.dispatchery.core.broadcast;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.Spool;
import io.dispatchery.core.host.SpillFiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A broadcast's encoding on the driver, in pieces. They stay on the heap while there is a budget for them. Thread-safe. */
final class EncodedValue implements Spool {
    /** Small enough that no collector treats a piece as a huge object. */
    private static final int PIECE_BYTES = 256 << 10;

    private final SpillFiles files;
    private final AtomicLong heapBudget;
    private final List<SpillFiles.Kept> pieces = new ArrayList<>();
    private long size;

    /** @param heapBudget the bytes of heap that are left for all broadcasts together */
    EncodedValue(SpillFiles files, AtomicLong heapBudget) {
        this.files = files;
        this.heapBudget = heapBudget;
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
        int end = offset + length;
        for (int from = offset; from < end; ) {
            int part = Math.min(PIECE_BYTES, end - from);
            SpillFiles.Kept spilled = heapBudget.get() < part ? files.write(bytes, from, part) : null;
            pieces.add(spilled != null ? spilled : new OnHeap(Arrays.copyOfRange(bytes, from, from + part)));
            from += part;
        }
        size += length;
    }

    @Override
    public synchronized void clear() {
        pieces.forEach(SpillFiles.Kept::free);
        pieces.clear();
        size = 0;
    }

    @Override
    public synchronized ByteSource read() {
        return new ByteSource(new PieceStream(pieces.size(), this::piece), size);
    }

    synchronized long size() {
        return size;
    }

    synchronized int pieceCount() {
        return pieces.size();
    }

    synchronized byte[] piece(int index) {
        if (index >= pieces.size()) {
            throw new DispatcheryException("the broadcast is empty, or was closed while it was being read");
        }
        return pieces.get(index).get();
    }

    private final class OnHeap implements SpillFiles.Kept {
        private final byte[] bytes;

        OnHeap(byte[] bytes) {
            this.bytes = bytes;
            heapBudget.addAndGet(-bytes.length);
        }

        @Override
        public byte[] get() {
            return bytes;
        }

        @Override
        public void free() {
            heapBudget.addAndGet(bytes.length);
        }
    }
}
