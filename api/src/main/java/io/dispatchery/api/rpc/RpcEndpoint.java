package io.dispatchery.api.rpc;

import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.plugin.PluginContext;

/**
 * A named service. It needs no locks, and may block without holding up other endpoints.
 *
 * <ol>
 *   <li>Its methods are called one at a time: {@link #onStart} first and {@link #onStop} last, once each.
 *   <li>Messages from one peer arrive in the order in which they were sent, at most once.
 *   <li>Whatever {@link #receiveAndReply} throws fails that ask. The endpoint goes on to the next message.
 *   <li>{@link #onDisconnected} comes once for each peer that goes, after that peer's last message.
 *   <li>Only peers that have proved the secret reach it.
 * </ol>
 *
 * @param <M> the type of its messages and replies
 */
public interface RpcEndpoint<M> {
    MessageCodec<M> codec();

    default void onStart() throws Exception {}

    /** Takes a message from {@link RpcEndpointRef#send}. */
    default void receive(M message, RpcPeer sender) throws Exception {
        throw new UnsupportedOperationException("this endpoint only answers asks");
    }

    /** Takes a message from {@link RpcEndpointRef#ask}. The answer may come later, from any thread. */
    default void receiveAndReply(M message, RpcCall<M> call) throws Exception {
        throw new UnsupportedOperationException("this endpoint answers no asks");
    }

    default void onDisconnected(RpcPeer peer, String reason) throws Exception {}

    default void onStop() throws Exception {}

    /** Where an endpoint runs. */
    enum Side {
        DRIVER,
        EXECUTOR
    }

    /** What an endpoint is built with. */
    interface Context extends PluginContext {
        RpcEnv rpc();
    }

    /** Started, under the provider's name, when the setting {@code endpoints} or a task kind names it. */
    interface Provider extends Plugin {
        Side side();

        RpcEndpoint<?> create(Context context) throws Exception;
    }
}
