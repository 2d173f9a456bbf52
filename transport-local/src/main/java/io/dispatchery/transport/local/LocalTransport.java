package io.dispatchery.transport.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dispatchery.api.plugin.DaemonThreads;
import io.dispatchery.api.transport.Connection;
import io.dispatchery.api.transport.Transport;
import java.net.ConnectException;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Connections within one JVM. Its threads serve only the calls that may not run on the sender's. */
final class LocalTransport implements Transport {
    private static final long CLOSE_NANOS = SECONDS.toNanos(5);

    private final Switchboard switchboard;
    private final Set<LocalConnection> connections = ConcurrentHashMap.newKeySet();
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final ExecutorService pool = Executors.newCachedThreadPool(this::newThread);
    private volatile @Nullable Consumer<Connection> acceptor;
    private volatile boolean closed;

    LocalTransport(Switchboard switchboard) {
        this.switchboard = switchboard;
    }

    @Override
    public URI listen(String host, int port, Consumer<Connection> acceptor) {
        this.acceptor = acceptor;
        URI address = URI.create("local://node-" + switchboard.numbers().incrementAndGet());
        switchboard.listeners().put(address, this);
        return address;
    }

    @Override
    public CompletableFuture<Connection> connect(URI address) {
        LocalTransport listener = switchboard.listeners().get(address);
        Consumer<Connection> accept = listener == null ? null : listener.acceptor;
        if (closed || listener == null || accept == null) {
            return CompletableFuture.failedFuture(new ConnectException(
                    closed
                            ? "the transport is closed"
                            : "nothing listens there; a local address works in one JVM only"));
        }
        byte[] channelId = ("local-" + switchboard.numbers().incrementAndGet()).getBytes(UTF_8);
        LocalConnection near = new LocalConnection(this, listener, channelId);
        adopt(near);
        listener.adopt(near.peer());
        accept.accept(near.peer());
        return CompletableFuture.completedFuture(near);
    }

    private void adopt(LocalConnection connection) {
        connections.add(connection);
        if (closed) {
            connection.close();
        }
    }

    void forget(LocalConnection connection) {
        connections.remove(connection);
    }

    void execute(Runnable delivery) {
        try {
            pool.execute(delivery);
        } catch (RejectedExecutionException e) {
            // A connection that is started after the close must still hear of it.
            newThread(delivery).start();
        }
    }

    private Thread newThread(Runnable work) {
        Thread thread = DaemonThreads.create("dispatchery-local", loader, work);
        threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
        threads.add(thread);
        return thread;
    }

    @Override
    public void close() {
        closed = true;
        switchboard.listeners().values().remove(this);
        connections.forEach(LocalConnection::close);
        pool.shutdown();
        long deadline = System.nanoTime() + CLOSE_NANOS;
        try {
            for (Thread thread : threads) {
                if (thread != Thread.currentThread()) {
                    NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
