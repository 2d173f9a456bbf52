package io.dispatchery.client;

import io.dispatchery.client.graph.RefId;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Bounds what the driver keeps for one attempt: its unfinished nodes, and those whose refs it has dropped. Thread-safe. */
final class ChildLimits {
    private static final int MAX_UNFINISHED = 4_096;
    private static final long MAX_UNFINISHED_BYTES = 64 << 20;

    /** A ref is small however much it keeps, so a collection is asked for when what they keep has doubled and is this much. */
    private static final long LEAST_BYTES_TO_COLLECT = 256 << 20;

    private final ReferenceQueue<TaskRef> unreachable = new ReferenceQueue<>();

    // Guarded by this object.
    private final Map<RefId, Watch> open = new HashMap<>();
    private int unfinished;
    private long unfinishedBytes;
    private long keptBytes;
    private long keptAfterCollection;
    private CompletableFuture<Boolean> room = CompletableFuture.completedFuture(true);

    private static final class Watch extends PhantomReference<TaskRef> {
        final RefId id;
        long keptBytes;

        Watch(TaskRef ref, ReferenceQueue<TaskRef> queue) {
            super(ref, queue);
            this.id = ref.id();
        }
    }

    /** Completes when another node may be asked for. */
    synchronized Future<?> room() {
        return room;
    }

    synchronized void started(TaskRef ref, long bytes) {
        open.put(ref.id(), new Watch(ref, unreachable));
        unfinished++;
        unfinishedBytes += bytes;
        if (room.isDone() && (unfinished >= MAX_UNFINISHED || unfinishedBytes >= MAX_UNFINISHED_BYTES)) {
            room = new CompletableFuture<>();
        }
    }

    /** The attempt goes on once there is room for many, so that it is not woken for each. */
    synchronized void finished(RefId id, long bytes, long kept) {
        Watch watch = open.get(id);
        if (watch != null) {
            watch.keptBytes = kept;
            keptBytes += kept;
        }
        unfinished--;
        unfinishedBytes -= bytes;
        if (unfinished <= MAX_UNFINISHED / 2 && unfinishedBytes <= MAX_UNFINISHED_BYTES / 2) {
            room.complete(true);
        }
    }

    /** Returns whether the node was open. */
    synchronized boolean closed(RefId id) {
        Watch watch = open.remove(id);
        if (watch != null) {
            keptBytes -= watch.keptBytes;
            keptAfterCollection = Math.min(keptAfterCollection, keptBytes);
        }
        return watch != null;
    }

    /** Passes on the ids of the nodes whose refs have become unreachable. */
    void takeUnreachable(Consumer<RefId> close) {
        if (isCollectionDue()) {
            System.gc();
        }
        while (unreachable.poll() instanceof Watch watch) {
            close.accept(watch.id);
        }
    }

    private synchronized boolean isCollectionDue() {
        boolean due = keptBytes > Math.max(LEAST_BYTES_TO_COLLECT, 2 * keptAfterCollection);
        keptAfterCollection = due ? keptBytes : keptAfterCollection;
        return due;
    }
}
