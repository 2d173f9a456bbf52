package io.dispatchery.core.broadcast;

import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.serializer.Serializer;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An executor's broadcast values, each fetched and decoded by the first attempt of a class loader. An open broadcast is
 * kept for all stages. A closed one is kept only by the stages that read it, and goes with them. Thread-safe.
 */
public final class BroadcastCache {
    /** The open broadcasts, by their id and then by class loader. */
    private final Map<Long, Map<Long, Entry>> entries = new ConcurrentHashMap<>();

    private final Supplier<RpcPeer> driver;

    public BroadcastCache(Supplier<RpcPeer> driver) {
        this.driver = driver;
    }

    public OfStage forStage(long loaderId, Serializer serializer) {
        return new OfStage(loaderId, serializer);
    }

    public void release(long id) {
        entries.remove(id);
    }

    public void releaseLoader(long loaderId) {
        entries.values().forEach(byLoader -> byLoader.remove(loaderId));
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
            Entry entry = known != null ? known : read.computeIfAbsent(id, this::sharedEntry);
            if (!entry.loaded) {
                load(id, entry);
            }
            return entry.value;
        }

        private Entry sharedEntry(long id) {
            return entries.computeIfAbsent(id, absent -> new ConcurrentHashMap<>())
                    .computeIfAbsent(loaderId, absent -> new Entry());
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

        private void fetch(long id, Entry entry) {
            boolean open = false;
            try {
                Download download = new Download(id, driver.get());
                open = !download.isOfClosedBroadcast();
                entry.value = download.decode(serializer);
                entry.loaded = true;
            } finally {
                if (!open) {
                    entries.computeIfPresent(
                            id, (same, rest) -> rest.remove(loaderId, entry) && rest.isEmpty() ? null : rest);
                }
            }
        }
    }

    private static final class Entry {
        final ReentrantLock lock = new ReentrantLock();
        volatile boolean loaded;

        @Nullable
        Object value;
    }
}
