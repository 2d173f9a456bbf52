package io.dispatchery.client.graph;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.plugin.DaemonThreads;
import io.dispatchery.api.settings.StandardSettings;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Frees what unreachable handles kept in the cluster. The JDK's cleaner would do, but its thread cannot be ended.
 *
 * <p>A handle is small however much it keeps, so a driver may never need a collection while its executors fill up. This
 * asks for one when what they keep has doubled, as the JDK does for direct buffers. Thread-safe.
 */
public final class HandleCleaner implements AutoCloseable {
    private static final long CHECK_MILLIS = 100;

    /** The collections that the thread asks for take at most one part in this many of the time. */
    private static final int TIME_PER_COLLECTION = 20;

    /** Once this many handles keep something of unknown size, a collection is due. */
    private static final int UNKNOWNS_TO_COLLECT = 8;

    private final ClassLoader loader;
    private final long leastBytesToCollect;
    private final long leastHeapBytesToCollect;
    private final ReferenceQueue<Object> queue = new ReferenceQueue<>();
    private final Set<Watch> watches = ConcurrentHashMap.newKeySet();
    private final AtomicLong remoteBytes = new AtomicLong();
    private final AtomicLong heapBytes = new AtomicLong();
    private final AtomicLong heapBytesAfterCollection = new AtomicLong();

    // Guarded by this object.
    private @Nullable Thread thread;
    private boolean closed;

    // Only the thread uses these.
    private long bytesAfterCollection;
    private long nextCollectionAt = System.nanoTime();

    public HandleCleaner(Driver driver) {
        this.loader = driver.classLoader();
        this.leastBytesToCollect = driver.settings().get(StandardSettings.MEMORY) / 4;
        // A value may take several times the room of its encoding.
        this.leastHeapBytesToCollect = leastBytesToCollect / 4;
    }

    /** A handle that is being watched. */
    public final class Watch extends PhantomReference<Object> {
        private final Runnable action;

        private Watch(Object handle, Runnable action) {
            super(handle, queue);
            this.action = action;
        }

        public void cancel() {
            watches.remove(this);
        }

        private void fire() {
            if (watches.remove(this)) {
                action.run();
            }
        }
    }

    /** Runs the action once the handle is unreachable. It must not refer to the handle, nor block or throw. */
    public Watch watch(Object handle, Runnable action) {
        startThread();
        try {
            Watch watch = new Watch(handle, action);
            watches.add(watch);
            return watch;
        } finally {
            Reference.reachabilityFence(handle);
        }
    }

    /** A lease that closes this one, and that closes by itself once the handle is unreachable. It may keep much, which can spill. */
    public Lease closeWith(Object handle, Lease lease) {
        return closeWith(handle, lease, remoteBytes, leastBytesToCollect / UNKNOWNS_TO_COLLECT);
    }

    /**
     * As {@link #closeWith(Object, Lease)}, for a lease that keeps this many bytes on executors' heaps. Those cannot spill, so a
     * collection that is due does not wait: it runs on this thread.
     */
    public Lease closeWith(Object handle, Lease lease, long bytes) {
        long before = heapBytes.get();
        if (before
                > Math.max(leastHeapBytesToCollect, 2 * heapBytesAfterCollection.accumulateAndGet(before, Math::min))) {
            System.gc();
            for (Watch watch : watches) {
                if (watch.refersTo(null)) {
                    watch.fire();
                }
            }
            heapBytesAfterCollection.set(heapBytes.get());
        }
        return closeWith(handle, lease, heapBytes, bytes);
    }

    private Lease closeWith(Object handle, Lease lease, AtomicLong total, long bytes) {
        AtomicBoolean freed = new AtomicBoolean();
        Runnable free = () -> {
            if (!freed.getAndSet(true)) {
                total.addAndGet(-bytes);
                lease.close();
            }
        };
        total.addAndGet(bytes);
        Watch watch = watch(handle, free);
        return () -> {
            watch.cancel();
            free.run();
        };
    }

    /** Handles keep this many more bytes outside the driver's heap, or fewer. */
    public void addRemoteBytes(long bytes) {
        remoteBytes.addAndGet(bytes);
    }

    private synchronized void startThread() {
        if (thread == null && !closed) {
            thread = DaemonThreads.create("dispatchery-cleaner", loader, this::clean);
            thread.start();
        }
    }

    private void clean() {
        while (true) {
            try {
                if (queue.remove(CHECK_MILLIS) instanceof Watch watch) {
                    watch.fire();
                }
                collectIfDue();
            } catch (InterruptedException closing) {
                return;
            } catch (OutOfMemoryError e) {
                // A task on this heap has filled it, and will fail for that.
            }
        }
    }

    private void collectIfDue() {
        long bytes = remoteBytes.get();
        long start = System.nanoTime();
        bytesAfterCollection = Math.min(bytesAfterCollection, bytes);
        if (bytes > Math.max(leastBytesToCollect, 2 * bytesAfterCollection) && start - nextCollectionAt >= 0) {
            System.gc();
            bytesAfterCollection = bytes;
            nextCollectionAt = start + TIME_PER_COLLECTION * (System.nanoTime() - start);
        }
    }

    @Override
    public void close() {
        Thread running;
        synchronized (this) {
            closed = true;
            running = thread;
        }
        watches.clear();
        if (running != null) {
            running.interrupt();
            try {
                TimeUnit.SECONDS.timedJoin(running, 2);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
