package io.dispatchery.core.broadcast;

import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.Releasable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * An executor's broadcast values, each fetched and decoded by the first attempt of a class loader. An open broadcast is
 * kept for all stages. A closed one is kept only by the stages that read it. A {@link Releasable} value is released
 * when nothing keeps it any more. Thread-safe, and only reading a value blocks.
 */
public final class BroadcastCache {
    private final Supplier<RpcPeer> driver;
    private final Executor background;

    // Guarded by this object.
    /** The open broadcasts, by their id and then by class loader. */
    private final Map<Long, Map<Long, Entry>> open = new HashMap<>();

    /**
     * The entries whose values are releasable, until their release has ended. A release removes its entry without the
     * lock, which is held while many are started: each would otherwise wait for it on a thread of its own.
     */
    private final Set<Entry> unreleased = ConcurrentHashMap.newKeySet();

    public BroadcastCache(Supplier<RpcPeer> driver, Executor background) {
        this.driver = driver;
        this.background = background;
    }

    public OfStage forStage(long loaderId, Serializer serializer) {
        return new OfStage(loaderId, serializer);
    }

    public synchronized void release(long id) {
        Map<Long, Entry> byLoader = open.remove(id);
        if (byLoader != null) {
            byLoader.values().forEach(this::letGo);
        }
    }

    public synchronized void releaseLoader(long loaderId) {
        for (long id : List.copyOf(open.keySet())) {
            Entry entry = open.getOrDefault(id, Map.of()).get(loaderId);
            if (entry != null) {
                stopSharing(id, loaderId, entry);
            }
        }
    }

    /** Releases every value, whatever keeps it. The result completes once they all are. */
    public synchronized CompletableFuture<Void> releaseAll() {
        return CompletableFuture.allOf(
                List.copyOf(unreleased).stream().map(this::startRelease).toArray(CompletableFuture<?>[]::new));
    }

    private synchronized Entry keep(long id, long loaderId) {
        Entry entry =
                open.computeIfAbsent(id, absent -> new HashMap<>()).computeIfAbsent(loaderId, absent -> new Entry());
        entry.keepers++;
        return entry;
    }

    private synchronized void stopSharing(long id, long loaderId, Entry entry) {
        Map<Long, Entry> byLoader = open.get(id);
        if (byLoader != null && byLoader.remove(loaderId, entry)) {
            letGo(entry);
            if (byLoader.isEmpty()) {
                open.remove(id);
            }
        }
    }

    private synchronized void letGo(Entry entry) {
        if (--entry.keepers == 0 && unreleased.contains(entry)) {
            var unused = startRelease(entry);
        }
    }

    private synchronized CompletableFuture<Void> startRelease(Entry entry) {
        if (entry.release == null) {
            entry.release = CompletableFuture.runAsync(() -> releaseNow(entry), background);
        }
        return entry.release;
    }

    private void releaseNow(Entry entry) {
        try {
            if (entry.value instanceof Releasable value) {
                value.release();
            }
        } catch (Throwable e) {
            LoggerFactory.getLogger(BroadcastCache.class).warn("a value of this executor failed to close", e);
        }
        unreleased.remove(entry);
    }

    /** The values that one stage has read. */
    public final class OfStage {
        private final Map<Long, Entry> read = new ConcurrentHashMap<>();
        private final long loaderId;
        private final Serializer serializer;

        private OfStage(long loaderId, Serializer serializer) {
            this.loaderId = loaderId;
            this.serializer = serializer;
        }

        public @Nullable Object get(long id) {
            Entry known = read.get(id);
            Entry entry = known != null ? known : read.computeIfAbsent(id, absent -> keep(id, loaderId));
            if (!entry.loaded) {
                load(id, entry);
            }
            return entry.value;
        }

        /** The stage has no attempt here any more. */
        public void release() {
            read.values().forEach(BroadcastCache.this::letGo);
            read.clear();
        }

        private void load(long id, Entry entry) {
            try {
                entry.lock.lockInterruptibly();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new CancellationException("interrupted while waiting for broadcast " + id);
            }
            try {
                if (!entry.loaded) {
                    fetch(id, entry);
                }
            } finally {
                entry.lock.unlock();
            }
        }

        /** An entry whose fetch fails stays shared only if the broadcast is known to be open, since only then is it released. */
        private void fetch(long id, Entry entry) {
            boolean isOpen = false;
            try {
                Download download = new Download(id, driver.get());
                isOpen = !download.isOfClosedBroadcast();
                entry.value = download.decode(serializer);
                if (entry.value instanceof Releasable) {
                    synchronized (BroadcastCache.this) {
                        unreleased.add(entry);
                    }
                }
                entry.loaded = true;
            } finally {
                if (!isOpen) {
                    stopSharing(id, loaderId, entry);
                }
            }
        }
    }

    private static final class Entry {
        final ReentrantLock lock = new ReentrantLock();
        volatile boolean loaded;

        @Nullable
        Object value;

        /** How many stages have read it, and one more while it is shared. The cache guards this and the release. */
        int keepers = 1;

        @Nullable
        CompletableFuture<Void> release;
    }
}
