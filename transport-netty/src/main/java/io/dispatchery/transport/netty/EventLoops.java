package io.dispatchery.transport.netty;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dispatchery.api.transport.Connection;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The threads that move bytes, and the channels on them. They form no Netty group, whose end would start a JVM-wide
 * thread that keeps the process alive for another second.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A channel reports its failures through its pipeline.
final class EventLoops {
    private static final int LONGEST_READ = 128 << 10;
    private static final Duration FLUSH_PATIENCE = Duration.ofSeconds(5);
    private static final Duration PEER_PATIENCE = Duration.ofSeconds(1);

    private final Tls tls;
    private final Duration greetingTimeout;
    private final List<EventLoop> loops = new ArrayList<>();
    private final List<ByteBuffer> buffers = new ArrayList<>();
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final Set<NettyConnection> connections = ConcurrentHashMap.newKeySet();
    private final Lobby ungreeted = new Lobby();
    private final Lobby halfClosed = new Lobby();

    // Guarded by this object.
    private @Nullable Channel server;
    private int next;
    private volatile boolean closed;

    EventLoops(int count, ClassLoader loader, Tls tls, Duration greetingTimeout) {
        this.tls = tls;
        this.greetingTimeout = greetingTimeout;
        for (int i = 0; i < count; i++) {
            buffers.add(ByteBuffer.allocateDirect(LONGEST_READ));
            String name = "dispatchery-netty-" + i;
            loops.add(new SingleThreadIoEventLoop(
                    null,
                    (Runnable work) -> {
                        Thread thread = new FastThreadLocalThread(work, name);
                        thread.setDaemon(true);
                        thread.setContextClassLoader(loader);
                        threads.add(thread);
                        return thread;
                    },
                    NioIoHandler.newFactory()));
        }
    }

    synchronized void listen(ServerSocketChannel socket, Consumer<Connection> acceptor) throws IOException {
        requireOpen();
        Channel channel = new Channels.Server(socket);
        server = channel;
        channel.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object accepted) throws IOException {
                CompletableFuture<Connection> greeted = new CompletableFuture<>();
                greeted.thenAccept(acceptor);
                try {
                    attach((SocketChannel) accepted, true, greeted);
                } catch (IOException | RuntimeException e) {
                    ((SocketChannel) accepted).close();
                }
            }

            /** Accepting fails when descriptors run out, and trying again at once would only spin. */
            @Override
            public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
                channel.config().setAutoRead(false);
                context.executor().schedule(() -> channel.config().setAutoRead(true), 1, SECONDS);
            }
        });
        loops.get(0).register(channel);
    }

    synchronized void attach(SocketChannel socket, boolean incoming, CompletableFuture<Connection> result)
            throws IOException {
        requireOpen();
        Channels.Socket channel = new Channels.Socket(socket, buffers.get(next));
        channel.config()
                .setTcpNoDelay(true)
                .setKeepAlive(true)
                .setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(512, 2048, LONGEST_READ));
        CompletableFuture<NettyConnection> greeted = new CompletableFuture<>();
        channel.pipeline().addLast(new Greeting(channel, tls, incoming, greeted));
        EventLoop loop = loops.get(next);
        next = (next + 1) % loops.size();
        loop.register(channel);
        Future<?> deadline = loop.schedule(
                () -> greeted.completeExceptionally(new ConnectException(
                        "the other end did not greet within " + greetingTimeout.toMillis() + " ms")),
                NANOSECONDS.convert(greetingTimeout),
                NANOSECONDS);
        if (incoming) {
            ungreeted.enter(channel);
        }
        // The greeting may be over by now, and its consequences must run on the loop and outside this lock.
        loop.execute(() -> greeted.whenComplete((connection, failure) -> {
            deadline.cancel(false);
            ungreeted.leave(channel);
            if (failure != null) {
                channel.close();
                result.completeExceptionally(failure);
                return;
            }
            connections.add(connection);
            connection.flushed().thenRun(() -> halfClosed.enter(channel));
            channel.closeFuture().addListener(unused -> {
                connections.remove(connection);
                halfClosed.leave(channel);
            });
            if (closed || !result.complete(connection)) {
                connection.close();
                result.completeExceptionally(new ConnectException("the transport is closed"));
            }
        }));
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
                server.close();
            }
            closed = true;
        }
        List<NettyConnection> open = List.copyOf(connections);
        open.forEach(NettyConnection::close);
        Deadline flushing = new Deadline(FLUSH_PATIENCE);
        open.forEach(connection -> flushing.await(connection.flushed()));
        Deadline parting = new Deadline(PEER_PATIENCE);
        open.forEach(connection -> parting.await(connection.released()));
        loops.forEach(loop -> loop.shutdownGracefully(0, 1, SECONDS));
        Deadline ending = new Deadline(FLUSH_PATIENCE);
        threads.forEach(ending::join);
    }
}
