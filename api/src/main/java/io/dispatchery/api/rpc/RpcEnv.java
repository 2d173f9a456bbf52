package io.dispatchery.api.rpc;

import java.net.URI;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The endpoints of one driver, executor or other node, and its connections. Thread-safe. */
public interface RpcEnv {
    /** Starts an endpoint. A name that is taken is refused. */
    <M> void register(String name, RpcEndpoint<M> endpoint);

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
