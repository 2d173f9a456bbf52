package io.dispatchery.core.block;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.block.BlockStore;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.slf4j.LoggerFactory;

/**
 * The blocks of a store that this executor has written or read. Each costs a bit in its stage's set, and only a bounded
 * number are kept open. Thread-safe.
 */
final class Catalog {
    /** An open block takes up to 500 bytes, so this gives them a thirty-second of the heap. */
    private static final int HEAP_PER_OPEN_BLOCK = 16 << 10;

    private final BlockStore store;
    private final boolean shared;
    private final Executor background;
    private final long mostOpen;

    /** Guarded by this object. */
    private final Map<Long, AttemptSet> stages = new HashMap<>();

    /** A block is put here only while the monitor is held and its stage has it. */
    private final Map<BlockId, StoredBlock> open = new ConcurrentHashMap<>();

    Catalog(BlockStore store, boolean shared, Executor background, long heapBytes) {
        this.store = store;
        this.shared = shared;
        this.background = background;
        this.mostOpen = heapBytes / HEAP_PER_OPEN_BLOCK;
    }

    BlockStore.Writer create(BlockId id) throws IOException {
        return store.create(id);
    }

    /** Takes note of a committed block. */
    StoredBlock add(BlockId id) throws IOException {
        StoredBlock block = new StoredBlock(store.open(id), id.attemptId());
        synchronized (this) {
            stages.computeIfAbsent(id.stageId(), stage -> new AttemptSet()).add(id.attemptId());
            keepOpen(id, block);
        }
        return block;
    }

    synchronized boolean contains(BlockId id) {
        AttemptSet stage = stages.get(id.stageId());
        return stage != null && stage.contains(id.attemptId());
    }

    /** Whether the block can surely be read with no wait. Never blocks. */
    boolean isInMemory(long stageId, long attemptId) {
        StoredBlock block = open.get(new BlockId(stageId, attemptId));
        return block != null && block.bytes.isInMemory();
    }

    StoredBlock get(long stageId, long attemptId) throws IOException {
        StoredBlock block = open.get(new BlockId(stageId, attemptId));
        return block != null ? block : reopen(new BlockId(stageId, attemptId));
    }

    private StoredBlock reopen(BlockId id) throws IOException {
        if (shared) {
            return add(id);
        }
        if (!contains(id)) {
            throw new IOException("its executor no longer has the block");
        }
        StoredBlock block = new StoredBlock(store.open(id), id.attemptId());
        synchronized (this) {
            if (contains(id)) {
                keepOpen(id, block);
            }
        }
        return block;
    }

    /** Starts afresh when too many are open. Readers go through all blocks in turn, so recent use predicts nothing. */
    private void keepOpen(BlockId id, StoredBlock block) {
        if (open.size() >= mostOpen) {
            open.clear();
        }
        open.put(id, block);
    }

    /** Never blocks or throws. */
    void remove(BlockId id) {
        if ((forget(id) || shared) && !deleteAtOnce(id)) {
            background.execute(() -> delete(id));
        }
    }

    /** Never blocks or throws. */
    void removeStage(long stageId) {
        AttemptSet stage;
        synchronized (this) {
            stage = stages.remove(stageId);
        }
        if (stage == null) {
            return;
        }
        AttemptSet slow = new AttemptSet();
        stage.forEach(attemptId -> {
            if (!deleteAtOnce(new BlockId(stageId, attemptId))) {
                slow.add(attemptId);
            }
        });
        if (!slow.isEmpty()) {
            background.execute(() -> slow.forEach(attemptId -> delete(new BlockId(stageId, attemptId))));
        }
    }

    void close() {
        synchronized (this) {
            stages.clear();
            open.clear();
        }
        store.close();
    }

    /** Returns whether the block was known. */
    private synchronized boolean forget(BlockId id) {
        AttemptSet stage = stages.get(id.stageId());
        boolean known = stage != null && stage.remove(id.attemptId());
        if (stage != null && stage.isEmpty()) {
            stages.remove(id.stageId());
        }
        return known;
    }

    /** Closes a block that has been forgotten, and deletes it if that takes no wait. Returns whether it did. */
    private boolean deleteAtOnce(BlockId id) {
        StoredBlock block = open.remove(id);
        boolean quick = block != null && block.bytes.isInMemory();
        if (quick) {
            delete(id);
        }
        return quick;
    }

    private void delete(BlockId id) {
        try {
            store.remove(id);
        } catch (IOException | RuntimeException e) {
            LoggerFactory.getLogger(Catalog.class).warn("Could not remove {}", id, e);
        }
    }
}
