package io.dispatchery.core.block;

import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.block.FetchMessage.Request;
import io.dispatchery.core.rpc.PooledConnection;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** The connections that carry blocks, one for each holder, so that bulk data delays no control message. Thread-safe. */
final class BulkLinks {
    final Duration timeout;
    final int tries;

    /** How much of a long segment to ask for at once, if the holder is slow to answer. */
    final int longStep;

    private final RpcEnv rpc;
    private final Supplier<RpcPeer> driver;
    private final Executor background;
    private final Settings settings;
    private final Map<String, PooledConnection> links = new HashMap<>();
    private volatile boolean closed;

    BulkLinks(RpcEnv rpc, Supplier<RpcPeer> driver, Executor background, Settings settings) {
        this.rpc = rpc;
        this.driver = driver;
        this.background = background;
        this.settings = settings;
        this.timeout = settings.get(BlockSettings.FETCH_TIMEOUT);
        this.tries = settings.get(BlockSettings.FETCH_TRIES);
        this.longStep = (int) Math.max(
                FetchMessage.USUAL_BYTES,
                Math.min(FetchMessage.MAX_BYTES, settings.get(BlockSettings.FETCH_BUFFER) / 2));
    }

    /** A request on its way, and the connection that it took. */
    record Fetch(
            Request request,
            PooledConnection pool,
            CompletableFuture<RpcPeer> link,
            CompletableFuture<FetchMessage> reply) {}

    /** Never blocks. */
    Fetch send(Holder holder, Request request) {
        String name = holder.address().isEmpty() ? BlockRelay.NAME : BlockServer.NAME;
        PooledConnection pool;
        CompletableFuture<RpcPeer> link;
        synchronized (this) {
            pool = poolFor(holder);
            link = pool.get();
        }
        return new Fetch(
                request,
                pool,
                link,
                link.thenCompose(peer -> peer.endpoint(name, FetchMessage.CODEC).ask(request, timeout)));
    }

    /** Makes the next request take a fresh connection, unless this one has been replaced already. */
    void drop(Fetch failed) {
        failed.pool().drop(failed.link(), "a fetch failed");
    }

    void close() {
        List<PooledConnection> open;
        synchronized (this) {
            closed = true;
            open = new ArrayList<>(links.values());
            links.clear();
        }
        open.forEach(link -> link.disconnect("the executor is stopping"));
    }

    private PooledConnection poolFor(Holder holder) {
        PooledConnection pool = links.get(keyOf(holder));
        if (pool == null) {
            links.values().removeIf(other -> !other.isOpen());
            pool = new PooledConnection(() -> connect(holder.address()), settings);
            links.put(keyOf(holder), pool);
        }
        return pool;
    }

    private CompletableFuture<RpcPeer> connect(String address) {
        if (closed) {
            return CompletableFuture.failedFuture(new RpcException("this executor is stopping"));
        }
        return address.isEmpty() ? CompletableFuture.supplyAsync(driver, background) : rpc.connect(URI.create(address));
    }

    /** An executor's id may be used again at another address. */
    private static String keyOf(Holder holder) {
        return holder.executorId() + " " + holder.address();
    }
}
