package io.dispatchery.core.memory;

import io.dispatchery.api.memory.MemoryAccount;
import io.dispatchery.api.memory.MemoryConsumer;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * An executor's managed memory. The store may use whatever is free, and attempts push it back to a quarter of the pool.
 * Running attempts have equal shares of the rest. Nobody waits, and one attempt cannot make another spill, so an eighth
 * of the pool is kept for attempts that start while the others hold everything.
 *
 * <p>The pool's monitor guards every count in this package, and is never held while a consumer spills.
 */
public final class MemoryPool {
    private final long capacity;
    private final long storeFloor;
    private final long keptForLatecomers;
    private final DecodedBlocks decoded = new DecodedBlocks(this);

    private @Nullable StoreAccount store;
    private long heldByStore;
    private long heldByAttempts;
    private int attempts;

    public MemoryPool(long capacity) {
        this.capacity = capacity;
        this.storeFloor = capacity / 4;
        this.keptForLatecomers = capacity / 8;
    }

    /** Counts as a running attempt until it is closed. */
    public synchronized AttemptMemory forAttempt() {
        attempts++;
        return new AttemptMemory(this);
    }

    /** An account for the executor's store, which may have several. */
    public synchronized MemoryAccount forStore(MemoryConsumer consumer) {
        store = new StoreAccount(consumer, store);
        return store;
    }

    public DecodedBlocks decoded() {
        return decoded;
    }

    /** What decoded blocks may hold. Called with the monitor held. */
    long spare() {
        return Math.max(0, capacity - keptForLatecomers - heldByStore - heldByAttempts);
    }

    /** Takes more for an attempt that holds {@code held}, if its share allows that and there is room. */
    synchronized boolean take(long held, long bytes) {
        if (!isWithinShare(held, bytes) || bytes > room(held + bytes)) {
            return false;
        }
        heldByAttempts += bytes;
        decoded.shrinkTo(spare());
        return true;
    }

    /** Pushes blocks to disk, if that would let {@link #take} succeed. */
    void makeRoom(long held, long bytes) throws IOException {
        StoreAccount next;
        synchronized (this) {
            next = store;
        }
        for (; next != null; next = next.older) {
            long wanted = wantedFromStore(held, bytes);
            if (wanted > 0) {
                next.consumer.spill(wanted);
            }
        }
    }

    synchronized void giveBack(long bytes) {
        heldByAttempts -= bytes;
    }

    synchronized void attemptEnded() {
        attempts--;
    }

    private synchronized long wantedFromStore(long held, long bytes) {
        if (!isWithinShare(held, bytes)) {
            return 0;
        }
        long lacking = bytes - room(held + bytes);
        return lacking <= heldByStore - storeFloor ? lacking : 0;
    }

    private boolean isWithinShare(long held, long bytes) {
        return bytes
                <= (capacity - keptForLatecomers - Math.min(heldByStore, storeFloor)) / Math.max(1, attempts) - held;
    }

    private long room(long wouldHold) {
        long free = capacity - heldByStore - heldByAttempts;
        return wouldHold <= keptForLatecomers / Math.max(1, attempts) ? free : free - keptForLatecomers;
    }

    private final class StoreAccount extends Account {
        final @Nullable StoreAccount older;

        StoreAccount(MemoryConsumer consumer, @Nullable StoreAccount older) {
            super(MemoryPool.this, consumer);
            this.older = older;
        }

        @Override
        boolean take(long bytes) {
            if (bytes > capacity - keptForLatecomers - heldByStore - heldByAttempts) {
                return false;
            }
            heldByStore += bytes;
            decoded.shrinkTo(spare());
            return true;
        }

        @Override
        void giveBack(long bytes) {
            heldByStore -= bytes;
        }
    }
}
