package io.dispatchery.transport.netty;

import io.dispatchery.api.plugin.DaemonThreads;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.transport.Connection;
import io.dispatchery.api.transport.Transport;
import java.io.Closeable;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Opens sockets and hands them to the event loops. Netty takes long to load, so that happens on a thread of its own:
 * a driver can already start its executors, whose connections wait in the kernel's backlog.
 */
final class NettyTransport implements Transport {
    private static final int BACKLOG = 4096;

    private final Tls tls;
    private final int loopCount;
    private final Duration connectTimeout;
    private final KeepAlive keepAlive;
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final Set<Thread> helpers = ConcurrentHashMap.newKeySet();
    private final Set<Closeable> unattached = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<EventLoops> loops = new CompletableFuture<>();
    private volatile boolean closed;

    NettyTransport(Settings settings) {
        int threads = settings.get(NettySettings.THREADS);
        loopCount = threads > 0
                ? threads
                : Math.max(1, Math.min(8, Runtime.getRuntime().availableProcessors() / 2));
        connectTimeout = settings.get(NettySettings.CONNECT_TIMEOUT);
        tls = new Tls(settings);
        keepAlive = new KeepAlive(settings.get(NettySettings.KEEP_ALIVE));
        inBackground(
                null,
                loops::completeExceptionally,
                () -> loops.complete(new EventLoops(loopCount, loader, tls, connectTimeout, keepAlive)));
    }

    @Override
    public URI listen(String host, int port, Consumer<Connection> acceptor) throws IOException {
        InetAddress address = InetAddress.getByName(host);
        ServerSocketChannel server = ServerSocketChannel.open(
                address instanceof Inet4Address ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6);
        try {
            server.bind(new InetSocketAddress(address, port), BACKLOG);
            String name =
                    address.isAnyLocalAddress() ? InetAddress.getLocalHost().getHostName() : host;
            String authority = name.contains(":") && !name.startsWith("[") ? "[" + name + "]" : name;
            URI bound =
                    URI.create("netty://" + authority + ":" + server.socket().getLocalPort());
            inBackground(server, failure -> reportDeaf(bound, failure), () -> {
                if (tls.isWantedWith(address)) {
                    tls.prepareToListen();
                }
                loops.join().listen(server, acceptor, failure -> reportDeaf(bound, failure));
            });
            return bound;
        } catch (IOException | RuntimeException e) {
            server.close();
            throw e;
        }
    }

    /** The caller of {@link #listen} has its address by now, and peers will see only that they are refused. */
    private void reportDeaf(URI address, Throwable failure) {
        if (!closed) {
            System.getLogger(NettyTransport.class.getName())
                    .log(System.Logger.Level.ERROR, "cannot accept connections at " + address, failure);
        }
    }

    @Override
    public CompletableFuture<Connection> connect(URI address) {
        CompletableFuture<Connection> result = new CompletableFuture<>();
        try {
            SocketChannel socket = SocketChannel.open();
            inBackground(socket, result::completeExceptionally, () -> {
                InetSocketAddress target = resolve(address);
                keepAlive.applyTo(socket);
                socket.socket().connect(target, (int) Math.min(Integer.MAX_VALUE, connectTimeout.toMillis()));
                if (tls.isWantedWith(target.getAddress())) {
                    tls.prepareToConnect();
                }
                loops.join().attach(socket, false, result);
            });
        } catch (IOException e) {
            result.completeExceptionally(e);
        }
        return result;
    }

    /** Reads the authority, since {@link URI#getHost} gives up on a name with an underscore. */
    private static InetSocketAddress resolve(URI address) throws IOException {
        String authority = String.valueOf(address.getAuthority());
        int colon = authority.lastIndexOf(':');
        int port;
        try {
            port = Integer.parseInt(authority.substring(colon + 1));
        } catch (NumberFormatException e) {
            port = -1;
        }
        if (colon < 1 || port < 1 || port > 65_535) {
            throw new ConnectException("the address must have the form netty://HOST:PORT");
        }
        String host = authority.substring(0, colon);
        try {
            return new InetSocketAddress(InetAddress.getByName(host), port);
        } catch (UnknownHostException e) {
            throw new IOException("the host " + host + " is unknown", e);
        }
    }

    private interface Step {
        void run() throws Exception;
    }

    /** Runs a step that may block. Until it succeeds, the socket is this transport's to close. */
    private void inBackground(@Nullable Closeable socket, Consumer<Throwable> onFailure, Step step) {
        Runnable work = () -> {
            try {
                if (closed) {
                    throw new ConnectException("the transport is closed");
                }
                step.run();
            } catch (Throwable e) {
                try {
                    onFailure.accept(e);
                } finally {
                    if (socket != null) {
                        Socket.discard(socket);
                    }
                }
            } finally {
                if (socket != null) {
                    unattached.remove(socket);
                }
            }
        };
        if (socket != null) {
            unattached.add(socket);
        }
        start(work);
    }

    private void start(Runnable work) {
        Thread thread = DaemonThreads.create("dispatchery-netty-opener", loader, work);
        helpers.removeIf(old -> old.getState() == Thread.State.TERMINATED);
        helpers.add(thread);
        thread.start();
    }

    @Override
    public void close() {
        closed = true;
        unattached.forEach(Socket::discard);
        if (loops.isDone() && !loops.isCompletedExceptionally() && loops.join().ownsThisThread()) {
            start(this::finish);
        } else {
            finish();
        }
    }

    private void finish() {
        Deadline deadline = new Deadline(Duration.ofSeconds(3));
        helpers.forEach(deadline::join);
        var unused = loops.thenAccept(EventLoops::close);
    }
}
