package io.dispatchery.core.rpc;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.settings.Settings;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A connection that is opened when it is needed, and kept for later. One that has ended is replaced. So is one that has
 * lain unused and no longer answers, since NAT and firewalls drop a connection without telling either end. Thread-safe.
 */
public final class PooledConnection {
    private final Supplier<CompletableFuture<RpcPeer>> connect;
    private final long trustedNanos;
    private @Nullable CompletableFuture<RpcPeer> current;
    private long usedAt;

    /** The supplier opens a new connection, and does not block. */
    public PooledConnection(Supplier<CompletableFuture<RpcPeer>> connect, Settings settings) {
        this.connect = connect;
        this.trustedNanos = settings.get(RpcSettings.IDLE_CHECK).toNanos();
    }

    /** Never blocks. */
    public synchronized CompletableFuture<RpcPeer> get() {
        long now = System.nanoTime();
        if (current == null || !isOpen()) {
            current = connect.get();
        } else if (current.isDone() && now - usedAt > trustedNanos) {
            current = checked(current.join());
        }
        usedAt = now;
        return current;
    }

    private CompletableFuture<RpcPeer> checked(RpcPeer idle) {
        long heard = idle.bytesReceived();
        BooleanSupplier answers = () -> idle.bytesReceived() > heard && idle.isConnected();
        return Ping.send(idle)
                .thenCompose(nanos -> answers.getAsBoolean() ? completedFuture(idle) : replace(idle, answers));
    }

    /**
     * A peer that was only paused answers on the old connection before a new one is open. An old one that stays silent is
     * left for the transport to end, since its ping may merely wait behind a long message.
     */
    private CompletableFuture<RpcPeer> replace(RpcPeer idle, BooleanSupplier answers) {
        return connect.get().thenApply(fresh -> {
            if (!answers.getAsBoolean()) {
                return fresh;
            }
            fresh.disconnect("the connection is no longer wanted");
            return idle;
        });
    }

    /** Whether it has a connection, or one is on its way. */
    public synchronized boolean isOpen() {
        return current != null
                && (!current.isDone()
                        || (!current.isCompletedExceptionally()
                                && current.join().isConnected()));
    }

    /** Ends the connection that {@link #get} gave, and makes the next call open another unless one has already. */
    @SuppressWarnings("UndefinedEquals") // A future is known by its identity.
    public void drop(CompletableFuture<RpcPeer> given, String reason) {
        synchronized (this) {
            current = given.equals(current) ? null : current;
        }
        var unused = given.thenAccept(peer -> peer.disconnect(reason));
    }

    /** Ends the connection, if there is one. */
    public void disconnect(String reason) {
        CompletableFuture<RpcPeer> open;
        synchronized (this) {
            open = current;
        }
        if (open != null) {
            drop(open, reason);
        }
    }
}
