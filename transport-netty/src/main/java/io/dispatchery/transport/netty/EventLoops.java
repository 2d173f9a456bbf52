package io.dispatchery.transport.netty;

import io.dispatchery.api.transport.Connection;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The threads that move bytes, and the sockets on them. They form no Netty group, whose end would start a JVM-wide
 * thread that keeps the process alive for another second.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A socket reports its failures to its handler.
final class EventLoops {
    private static final Duration FLUSH_PATIENCE = Duration.ofSeconds(5);
    private static final Duration PEER_PATIENCE = Duration.ofSeconds(1);

    private final Tls tls;
    private final Duration greetingTimeout;
    private final KeepAlive keepAlive;
    private final List<Loop> loops = new ArrayList<>();
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Set<NettyConnection> connections = ConcurrentHashMap.newKeySet();
    private final Lobby ungreeted = new Lobby();
    private final Lobby halfClosed = new Lobby();

    // Guarded by this object.
    private @Nullable Acceptor server;
    private int next;
    private volatile boolean closed;

    EventLoops(int count, ClassLoader loader, Tls tls, Duration greetingTimeout, KeepAlive keepAlive) {
        this.keepAlive = keepAlive;
        this.tls = tls;
        this.greetingTimeout = greetingTimeout;
        for (int i = 0; i < count; i++) {
            String name = "dispatchery-netty-" + i;
            loops.add(new Loop(work -> {
                Thread thread = new FastThreadLocalThread(work, name);
                thread.setDaemon(true);
                thread.setContextClassLoader(loader);
                threads.add(thread);
                return thread;
            }));
        }
    }

    synchronized void listen(ServerSocketChannel socket, Consumer<Connection> acceptor, Consumer<Throwable> onFailure)
            throws IOException {
        requireOpen();
        server = new Acceptor(socket, loops.get(0), accepted -> {
            CompletableFuture<Connection> greeted = new CompletableFuture<>();
            greeted.thenAccept(acceptor);
            try {
                keepAlive.applyTo(accepted);
                attach(accepted, true, greeted);
            } catch (IOException | RuntimeException e) {
                Socket.discard(accepted);
            }
        });
        server.start(onFailure);
    }

    synchronized void attach(SocketChannel channel, boolean incoming, CompletableFuture<Connection> result)
            throws IOException {
        requireOpen();

        Socket socket = new Socket(channel, loops.get(next));
        next = (next + 1) % loops.size();
        sockets.add(socket);
        socket.closed().thenRun(() -> sockets.remove(socket));
        if (incoming) {
            ungreeted.enter(socket);
        }
        socket.loop.execute(() -> greet(socket, incoming, result));
    }

    private void greet(Socket socket, boolean incoming, CompletableFuture<Connection> result) {
        CompletableFuture<NettyConnection> greeted = new CompletableFuture<>();
        Future<?> deadline = socket.loop.schedule(
                () -> greeted.completeExceptionally(new ConnectException(
                        "the other end did not greet within " + greetingTimeout.toMillis() + " ms")),
                greetingTimeout);
        greeted.whenComplete((connection, failure) -> {
            deadline.cancel(false);
            ungreeted.leave(socket);
            if (failure == null) {
                admit(socket, connection, result);
            } else {
                socket.close();
                result.completeExceptionally(failure);
            }
        });
        new Greeting(socket, tls, incoming, greeted).start();
    }

    private void admit(Socket socket, NettyConnection connection, CompletableFuture<Connection> result) {
        connections.add(connection);
        connection.flushed().thenRun(() -> halfClosed.enter(socket));
        socket.closed().thenRun(() -> {
            connections.remove(connection);
            halfClosed.leave(socket);
        });
        if (closed || !result.complete(connection)) {
            connection.close();
            result.completeExceptionally(new ConnectException("the transport is closed"));
        }
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new ConnectException("the transport is closed");
        }
    }

    boolean ownsThisThread() {
        return threads.contains(Thread.currentThread());
    }

    void close() {
        synchronized (this) {
            if (!closed && server != null) {
                loops.get(0).execute(server::close);
            }
            closed = true;
        }
        List<NettyConnection> open = List.copyOf(connections);
        open.forEach(NettyConnection::close);
        Deadline flushing = new Deadline(FLUSH_PATIENCE);
        open.forEach(connection -> flushing.await(connection.flushed()));
        Deadline parting = new Deadline(PEER_PATIENCE);
        open.forEach(connection -> parting.await(connection.released()));
        sockets.forEach(socket -> socket.closeLater(null));
        loops.forEach(Loop::shutDown);
        Deadline ending = new Deadline(FLUSH_PATIENCE);
        threads.forEach(ending::join);
    }
}
