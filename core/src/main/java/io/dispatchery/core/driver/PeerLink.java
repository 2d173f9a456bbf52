package io.dispatchery.core.driver;

import io.dispatchery.api.rpc.RpcEndpointRef;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.core.protocol.ControlCodec;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.scheduler.environment.Link;
import org.jspecify.annotations.Nullable;

/** An executor is answered over the connection that it opened, so it needs no address of its own. */
final class PeerLink implements Link {
    final RpcPeer peer;

    private final RpcEndpointRef<Message> executor;

    /** The id that the executor gave when it asked to register, for the log. */
    @Nullable
    String executorId;

    PeerLink(RpcPeer peer) {
        this.peer = peer;
        this.executor = peer.endpoint(Message.EXECUTOR_ENDPOINT, ControlCodec.INSTANCE);
    }

    @Override
    public void send(Message message) {
        executor.send(message);
    }

    @Override
    public void close(String reason) {
        peer.disconnect(reason);
    }

    @Override
    public String host() {
        return peer.host();
    }

    @Override
    public long bytesReceived() {
        return peer.bytesReceived();
    }
}
