package io.dispatchery.core.broadcast;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcEndpointRef;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.serializer.Serializer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An executor's broadcast values, each fetched and decoded by the first attempt of a class loader. Thread-safe. */
public final class BroadcastCache {
    private static final Duration PIECE_TIMEOUT = Duration.ofMinutes(2);

    /** By broadcast, and then by class loader. */
    private final Map<Long, Map<Long, Entry>> entries = new ConcurrentHashMap<>();

    private final Supplier<RpcPeer> driver;

    public BroadcastCache(Supplier<RpcPeer> driver) {
        this.driver = driver;
    }

    public @Nullable Object get(long id, long loaderId, Serializer serializer) {
        Map<Long, Entry> byLoader = entries.get(id);
        Entry known = byLoader == null ? null : byLoader.get(loaderId);
        Entry entry = known != null
                ? known
                : entries.computeIfAbsent(id, absent -> new ConcurrentHashMap<>())
                        .computeIfAbsent(loaderId, absent -> new Entry());
        try {
            if (!entry.loaded) {
                load(id, entry, serializer);
            }
            return entry.value;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("interrupted while fetching broadcast " + id);
        } catch (ExecutionException e) {
            entries.computeIfPresent(id, (same, rest) -> rest.remove(loaderId, entry) && rest.isEmpty() ? null : rest);
            throw new DispatcheryException("cannot fetch broadcast " + id + ": " + e.getCause(), e);
        }
    }

    public void release(long id) {
        entries.remove(id);
    }

    public void releaseLoader(long loaderId) {
        entries.values().forEach(byLoader -> byLoader.remove(loaderId));
    }

    private void load(long id, Entry entry, Serializer serializer) throws InterruptedException, ExecutionException {
        entry.lock.lockInterruptibly();
        try {
            if (!entry.loaded) {
                entry.value = serializer.deserialize(fetch(id));
                entry.loaded = true;
            }
        } finally {
            entry.lock.unlock();
        }
    }

    private byte[] fetch(long id) throws InterruptedException, ExecutionException {
        RpcEndpointRef<byte[]> endpoint = driver.get().endpoint(BroadcastEndpoint.NAME, MessageCodec.bytes());
        ByteSink value = new ByteSink();
        byte[] piece;
        do {
            ByteSink request = new ByteSink();
            request.writeVarLong(id);
            request.writeVarLong(value.size());
            piece = endpoint.ask(request.toByteArray(), PIECE_TIMEOUT).get();
            value.write(piece);
        } while (piece.length == BroadcastEndpoint.PIECE_BYTES);
        return value.toByteArray();
    }

    private static final class Entry {
        final ReentrantLock lock = new ReentrantLock();
        volatile boolean loaded;

        @Nullable
        Object value;
    }
}
