package io.dispatchery.core.rpc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.rpc.WrongSecretException;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.api.transport.Connection;
import io.dispatchery.api.transport.Transport;
import io.dispatchery.core.host.ThreadOwner;
import io.dispatchery.core.host.Threads;
import java.io.IOException;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The endpoints and connections of one driver, executor or other node. */
public final class RpcNode implements RpcEnv, ThreadOwner, AutoCloseable {
    private static final String CLOSED = "the node was closed";
    private static final Duration STEP_PATIENCE = Duration.ofSeconds(2);
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(15);

    private final Transport transport;
    private final Secret secret;
    private final boolean allowPlain;
    private final Duration handshakeTimeout;
    private final int maxHandshakes;
    private final long inboxSize;
    private final long queueSize;
    private final SecureRandom random = new SecureRandom();
    private final Threads threads = new Threads("rpc", Thread.currentThread().getContextClassLoader());
    private final Map<String, Mailbox<?>> mailboxes = new ConcurrentHashMap<>();
    private final List<Inbox> inboxes = new CopyOnWriteArrayList<>();
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final Map<Link, Peer> peers = new ConcurrentHashMap<>();
    private final Set<CompletableFuture<RpcPeer>> connecting = ConcurrentHashMap.newKeySet();
    private final Peer self = new SelfPeer(mailboxes, threads);

    /** Incoming links that have yet to prove the secret, oldest first. Guarded by this node. */
    private final Set<Link> strangers = new LinkedHashSet<>();

    private volatile @Nullable URI address;
    private volatile @Nullable Thread closer;

    /** The node owns the transport, and closes it. */
    public RpcNode(Transport transport, Secret secret, Settings settings) {
        this.transport = transport;
        this.secret = secret;
        this.allowPlain = settings.get(RpcSettings.ALLOW_PLAIN);
        this.handshakeTimeout = settings.get(RpcSettings.HANDSHAKE_TIMEOUT);
        this.maxHandshakes = settings.get(RpcSettings.MAX_HANDSHAKES);
        this.inboxSize = settings.get(RpcSettings.INBOX_SIZE);
        this.queueSize = settings.get(RpcSettings.QUEUE_SIZE);
    }

    /** Starts to accept connections, and returns the address for peers. With port 0, any free one is taken. */
    public URI listen(String host, int port) {
        return listen(new ListenAddress(host, PortRange.of(port), StandardSettings.PORT.key(), "", 0));
    }

    /** Starts to accept connections on the first port that is free, and returns the address for peers. */
    public URI listen(ListenAddress where) {
        for (int port = where.ports().first(); ; port++) {
            try {
                URI advertised = where.advertise(transport.listen(where.host(), port, this::accept));
                address = advertised;
                return advertised;
            } catch (IOException e) {
                if (port == where.ports().last() || e instanceof UnknownHostException) {
                    throw new DispatcheryException(
                            "cannot listen on " + where.host() + ", " + where.ports() + ": " + e.getMessage()
                                    + "; choose another host or port (the settings " + where.hostSetting() + " and "
                                    + where.portsSetting() + ")",
                            e);
                }
            }
        }
    }

    @Override
    public Optional<URI> address() {
        return Optional.ofNullable(address);
    }

    @Override
    public RpcPeer self() {
        return self;
    }

    @Override
    public <M> void register(String name, RpcEndpoint<M> endpoint) {
        register(name, endpoint, new Inbox(name, threads, inboxSize));
    }

    @Override
    public <M> void register(String name, RpcEndpoint<M> endpoint, Executor serial) {
        Mailbox<M> mailbox = new Mailbox<>(name, endpoint, serial);
        synchronized (this) {
            if (closer != null) {
                throw new RpcException("cannot register the endpoint \"" + name + "\": " + CLOSED);
            }
            if (mailboxes.putIfAbsent(name, mailbox) != null) {
                throw new RpcException("an endpoint named \"" + name + "\" is already registered; choose another name");
            }
            if (serial instanceof Inbox inbox) {
                inboxes.add(inbox);
            }
        }
        mailbox.introduceTo(self);
        for (Peer peer : peers.values()) {
            mailbox.introduceTo(peer);
        }
        mailbox.start();
    }

    @Override
    public void unregister(String name) {
        Mailbox<?> mailbox = mailboxes.remove(name);
        if (mailbox != null) {
            mailbox.stop();
            mailbox.withdrawFrom(self);
            peers.values().forEach(mailbox::withdrawFrom);
            if (mailbox.serial() instanceof Inbox inbox) {
                var unused = inbox.drained().thenRun(() -> inboxes.remove(inbox));
            }
        }
    }

    @Override
    // Every outcome reaches the result, which is known by its identity.
    @SuppressWarnings({"FutureReturnValueIgnored", "CollectionUndefinedEquality"})
    public CompletableFuture<RpcPeer> connect(URI target) {
        CompletableFuture<RpcPeer> result = new CompletableFuture<>();
        connecting.add(result);
        CompletableFuture<Connection> opened;
        try {
            opened = closer == null ? transport.connect(target) : failed(CLOSED);
        } catch (RuntimeException e) {
            opened = CompletableFuture.failedFuture(e);
        }
        opened.thenCompose(connection -> prove(connection, false)).whenComplete((peer, failure) -> {
            if (failure != null) {
                // With no link, ownsThisThread would not know the transport's thread in the caller's callbacks.
                threads.execute(() -> failToConnect(result, target, failure));
            } else if (!result.complete(peer)) {
                peer.disconnect("the connection is no longer wanted");
            }
            connecting.remove(result);
        });
        return result;
    }

    private static void failToConnect(CompletableFuture<RpcPeer> result, URI target, Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        String reason = cause == null || cause.getMessage() == null ? String.valueOf(cause) : cause.getMessage();
        String message = "cannot connect to " + target + ": " + reason;
        result.completeExceptionally(
                cause instanceof WrongSecretException
                        ? new WrongSecretException(message)
                        : new RpcException(message, cause));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A stranger that fails is told why, and is of no concern here.
    private void accept(Connection connection) {
        prove(connection, true);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback only cancels the deadline.
    private CompletableFuture<Peer> prove(Connection connection, boolean incoming) {
        Link link = new Link(connection, threads, queueSize, this::forget);
        Link oldest = null;
        synchronized (this) {
            links.add(link);
            if (incoming && strangers.add(link) && strangers.size() > maxHandshakes) {
                oldest = strangers.iterator().next();
                strangers.remove(oldest);
            }
        }
        if (oldest != null) {
            oldest.close("too many connections have yet to prove the secret; see " + RpcSettings.MAX_HANDSHAKES.key());
        }
        if (closer != null) {
            link.close(CLOSED);
        } else if (connection.privacy() == Connection.Privacy.PLAIN && !allowPlain) {
            link.close("the connection leaves the machine unencrypted; use a transport that encrypts, or set "
                    + RpcSettings.ALLOW_PLAIN.key() + "=true on both ends");
        }
        Handshake handshake = new Handshake(link, secret, random, incoming, new Admission());
        Future<?> deadline = threads.schedule(
                () -> link.close("the secret was not proved within " + handshakeTimeout.toMillis() + " ms"),
                NANOSECONDS.convert(handshakeTimeout));
        handshake.outcome().whenComplete((peer, failure) -> deadline.cancel(false));
        handshake.start();
        return handshake.outcome();
    }

    private final class Admission implements Handshake.Door {
        @Override
        public void proved(Link link) {
            synchronized (RpcNode.this) {
                strangers.remove(link);
            }
        }

        @Override
        public Peer admit(Link link) {
            Peer peer = new RemotePeer(link, mailboxes, threads);
            link.proved(peer);
            String reason = link.endReason();
            if (reason != null) {
                peer.onEnding(reason);
                throw new RpcException(reason);
            }
            peers.put(link, peer);
            for (Mailbox<?> mailbox : mailboxes.values()) {
                mailbox.introduceTo(peer);
            }
            return peer;
        }
    }

    private synchronized void forget(Link link) {
        strangers.remove(link);
        peers.remove(link);
        links.remove(link);
    }

    /** Stops the endpoints ahead of {@link #close}, and keeps the connections. The result completes once they have. */
    public CompletableFuture<Void> stopEndpoints() {
        mailboxes.values().forEach(Mailbox::stop);
        return CompletableFuture.allOf(inboxes.stream().map(Inbox::drained).toArray(CompletableFuture<?>[]::new));
    }

    /** A transport's thread counts while it is inside the node. */
    @Override
    public boolean ownsThisThread() {
        return threads.ownsThisThread() || links.stream().anyMatch(Link::isBusyOnThisThread);
    }

    /**
     * Ends every connection after what was already sent, and stops the endpoints, which hear no {@code onDisconnected}
     * for it. Waits a bounded time for all that, unless it is called from inside the node, which would be waiting for
     * itself.
     */
    @Override
    public void close() {
        Thread finishing;
        boolean first;
        synchronized (this) {
            finishing = closer;
            first = finishing == null;
            if (finishing == null) {
                finishing = threads.newThread(this::finish);
                closer = finishing;
            }
        }
        if (first) {
            mailboxes.values().forEach(Mailbox::closing);
            links.forEach(link -> link.close(CLOSED));
            self.onEnding(CLOSED);
            finishing.start();
        }
        if (!ownsThisThread()) {
            Uninterruptibles.joinUninterruptibly(finishing, CLOSE_PATIENCE);
        }
    }

    private void finish() {
        try {
            try {
                mailboxes.values().forEach(Mailbox::stop);
                awaitAll(links.stream().map(Link::flushed).toList());
                transport.close();
            } finally {
                connecting.forEach(result -> result.completeExceptionally(new RpcException(CLOSED)));
                awaitAll(inboxes.stream().map(Inbox::drained).toList());
                inboxes.forEach(Inbox::dropMessages);
                threads.close();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @SuppressWarnings("EmptyCatch") // Closing goes on without what is late.
    private static void awaitAll(List<CompletableFuture<Void>> steps) throws InterruptedException {
        try {
            CompletableFuture.allOf(steps.toArray(new CompletableFuture<?>[0]))
                    .get(STEP_PATIENCE.toNanos(), NANOSECONDS);
        } catch (ExecutionException | TimeoutException late) {
        }
    }

    private static <T> CompletableFuture<T> failed(String reason) {
        return CompletableFuture.failedFuture(new RpcException(reason));
    }
}
