package io.dispatchery.api.rpc;

import java.net.URI;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The endpoints of one driver, executor or other node, and its connections. Thread-safe. */
public interface RpcEnv {
    /** Starts an endpoint. A name that is taken is refused. */
    <M> void register(String name, RpcEndpoint<M> endpoint);

    /**
     * Starts an endpoint on the caller's own loop. Each message is decoded on the transport's thread and goes straight to
     * the executor, with no queue in between. So its senders are never refused, and the loop must keep up with them.
     *
     * @param serial runs the calls in order and one at a time, on any thread; its {@code execute} must not block
     */
    default <M> void register(String name, RpcEndpoint<M> endpoint, Executor serial) {
        throw new UnsupportedOperationException();
    }

    /** Stops an endpoint, after the messages that it has been handed, and frees its name. Returns at once. */
    default void unregister(String name) {
        throw new UnsupportedOperationException();
    }

    /**
     * Opens a new connection, on which both ends prove the secret. The future fails with {@link WrongSecretException} if
     * theirs differ.
     */
    CompletableFuture<RpcPeer> connect(URI address);

    /** This node as its own peer, to reach its endpoints with no connection. */
    RpcPeer self();

    /** Where this node listens, if it does. */
    Optional<URI> address();
}
