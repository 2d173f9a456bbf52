package io.dispatchery.core.store;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.block.BlockStore;
import io.dispatchery.api.memory.MemoryAccount;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps blocks on the heap while memory is granted, and else in the scratch directory. The oldest are spilled first. A
 * committed block on disk is known by its file alone, and so takes no heap. The monitor guards the tables only, and is
 * never held over a block's own work.
 */
final class MemoryStore implements BlockStore {
    private final Context context;
    private final MemoryAccount memory;

    /** The blocks that are on the heap, or are being written. */
    private final Map<BlockId, SpillableBlock> blocks = new HashMap<>();

    private final Set<BlockId> mayHoldMemory = new LinkedHashSet<>();
    private boolean closed;

    /** The directory of the files. It is null until the first spill. */
    private volatile @Nullable Path directory;

    MemoryStore(Context context) {
        this.context = context;
        this.memory = context.memory(this::spill);
    }

    @Override
    public Writer create(BlockId id) throws IOException {
        SpillableBlock block = new SpillableBlock(memory, () -> newFile(id));
        Path file = fileOf(id);
        boolean onDisk = file != null && file.toFile().exists();
        synchronized (this) {
            if (closed) {
                throw new IOException("the store is closed");
            }
            if (onDisk || blocks.putIfAbsent(id, block) != null) {
                throw new IOException(id + " exists already");
            }
            mayHoldMemory.add(id);
        }
        return new BlockWriter(id, block);
    }

    @Override
    public Block open(BlockId id) throws IOException {
        SpillableBlock block = find(id);
        if (block != null && block.isCommitted()) {
            return block;
        }
        Path file = fileOf(id);
        if (block != null || file == null) {
            throw new IOException(id + " is not in the store");
        }
        return BlockFile.open(file);
    }

    @Override
    public void remove(BlockId id) throws IOException {
        SpillableBlock block = find(id);
        if (block != null) {
            free(id, block);
            return;
        }
        Path file = fileOf(id);
        if (file != null) {
            Files.deleteIfExists(file);
        }
    }

    @Override
    public void close() {
        List<SpillableBlock> left;
        synchronized (this) {
            closed = true;
            left = new ArrayList<>(blocks.values());
            blocks.clear();
            mayHoldMemory.clear();
        }
        IOException failure = null;
        for (SpillableBlock block : left) {
            try {
                block.free();
            } catch (IOException e) {
                failure = e;
            }
        }
        memory.close();
        try {
            deleteFiles();
        } catch (IOException e) {
            failure = e;
        }
        if (failure != null) {
            throw new UncheckedIOException(failure);
        }
    }

    private void deleteFiles() throws IOException {
        Path used = directory;
        if (used != null && Files.isDirectory(used, LinkOption.NOFOLLOW_LINKS)) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(used, "*" + BlockFile.SUFFIX)) {
                for (Path file : files) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }

    /** Asks for the scratch directory each time, so that it is made again if it has been deleted. */
    private Path newFile(BlockId id) {
        Path scratch = context.scratchDirectory();
        directory = scratch;
        return scratch.resolve(BlockFile.nameOf(id));
    }

    /** Where the block is if it is on disk, or null if no block has ever been. */
    private @Nullable Path fileOf(BlockId id) {
        Path used = directory;
        return used == null ? null : used.resolve(BlockFile.nameOf(id));
    }

    private synchronized @Nullable SpillableBlock find(BlockId id) {
        return blocks.get(id);
    }

    private void free(BlockId id, SpillableBlock block) throws IOException {
        try {
            block.free();
        } finally {
            forget(id, block);
        }
    }

    private synchronized void forget(BlockId id, SpillableBlock block) {
        if (blocks.remove(id, block)) {
            mayHoldMemory.remove(id);
        }
    }

    private void spill(long bytes) throws IOException {
        long lacking = bytes;
        while (lacking > 0) {
            BlockId id;
            SpillableBlock block;
            synchronized (this) {
                if (mayHoldMemory.isEmpty()) {
                    return;
                }
                id = mayHoldMemory.iterator().next();
                block = requireNonNull(blocks.get(id));
            }
            lacking -= block.spill();
            spilled(id, block);
        }
    }

    private synchronized void spilled(BlockId id, SpillableBlock block) {
        if (block.isWhollyOnDisk()) {
            forget(id, block);
        } else if (blocks.get(id) == block) {
            mayHoldMemory.remove(id);
        }
    }

    private final class BlockWriter implements Writer {
        private final BlockId id;
        private final SpillableBlock block;

        BlockWriter(BlockId id, SpillableBlock block) {
            this.id = id;
            this.block = block;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            block.append(bytes, offset, length);
        }

        @Override
        public boolean prefersCompressed() {
            return !block.isInMemory();
        }

        @Override
        public void commit() throws IOException {
            block.commit();
            if (block.isWhollyOnDisk()) {
                forget(id, block);
            }
        }

        @Override
        public void close() {
            try {
                if (!block.isCommitted()) {
                    free(id, block);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
