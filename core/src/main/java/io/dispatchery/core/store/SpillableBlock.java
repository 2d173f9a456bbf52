package io.dispatchery.core.store;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.block.BlockStore;
import io.dispatchery.api.memory.MemoryAccount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A block that starts on the heap, and can move to a file at any time: while it is written, or while it is read. Changes
 * take the monitor; reads take none.
 */
final class SpillableBlock implements BlockStore.Block {
    /** What the heap spends on an array and the entries that lead to it. */
    private static final int PIECE_OVERHEAD = 48;

    /** What the heap spends on a block besides its arrays, in this object and in the store's tables. */
    private static final int BLOCK_OVERHEAD = 400;

    private final MemoryAccount memory;
    private final Supplier<Path> path;
    private List<byte[]> pieces = new ArrayList<>();
    private BlockFile.@Nullable Appender appender;
    private long reserved;
    private boolean freed;
    private volatile long size;
    private volatile boolean inMemory = true;
    /** The content is null before the commit, and once freed. */
    private volatile BlockStore.@Nullable Block content;

    SpillableBlock(MemoryAccount memory, Supplier<Path> path) {
        this.memory = memory;
        this.path = path;
    }

    synchronized void append(byte[] bytes, int offset, int length) throws IOException {
        checkWritable();
        if (length == 0) {
            return;
        }
        long cost = (long) length + PIECE_OVERHEAD + (size == 0 ? BLOCK_OVERHEAD : 0);
        if (inMemory && memory.tryReserve(cost)) {
            reserved += cost;
            pieces.add(Arrays.copyOfRange(bytes, offset, offset + length));
        } else {
            spill();
            requireNonNull(appender).write(bytes, offset, length);
        }
        size = size + length;
    }

    synchronized void commit() throws IOException {
        checkWritable();
        content = appender == null ? new HeapBlock(pieces) : appender.finish();
        appender = null;
    }

    /** Moves to a file, and returns how much memory that freed. After a failure the block is as it was. */
    synchronized long spill() throws IOException {
        if (!inMemory || freed) {
            return 0;
        }
        BlockFile.Appender file = new BlockFile.Appender(path.get());
        inMemory = false;
        try {
            for (byte[] piece : pieces) {
                file.write(piece, 0, piece.length);
            }
            if (isCommitted()) {
                content = file.finish();
            } else {
                appender = file;
            }
        } catch (IOException e) {
            inMemory = true;
            file.discard();
            throw e;
        }
        return releaseMemory();
    }

    synchronized void free() throws IOException {
        if (freed) {
            return;
        }
        BlockStore.Block last = content;
        freed = true;
        content = null;
        releaseMemory();
        if (last instanceof BlockFile file) {
            Files.deleteIfExists(file.path());
        } else if (appender != null) {
            appender.discard();
        }
    }

    /** Whether its file is complete, and says all that there is to know of it. */
    boolean isWhollyOnDisk() {
        return content instanceof BlockFile;
    }

    boolean isCommitted() {
        return content != null;
    }

    @Override
    public boolean isInMemory() {
        return inMemory;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public void read(long position, byte[] target, int offset, int length) throws IOException {
        BlockStore.Block current = content;
        if (current == null) {
            throw new IOException("the block was removed");
        }
        current.read(position, target, offset, length);
    }

    private void checkWritable() throws IOException {
        if (freed || isCommitted()) {
            throw new IOException("the block is no longer being written");
        }
    }

    private long releaseMemory() {
        long released = reserved;
        pieces = List.of();
        reserved = 0;
        memory.release(released);
        return released;
    }
}
