package io.dispatchery.core.driver;

import io.dispatchery.api.rpc.RpcEndpointRef;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.core.protocol.ControlCodec;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.scheduler.environment.ExecutorLink;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An executor is answered over the connection that it opened, so it needs no address of its own. */
final class PeerLink implements ExecutorLink {
    final RpcPeer peer;

    private final RpcEndpointRef<Message> executor;
    private final Consumer<String> onDismissal;

    /** The id that the executor gave when it asked to register. */
    @Nullable
    String executorId;

    /** @param onDismissal gets the id of an executor that is told to stop in good order, as it is dropped from the cluster */
    PeerLink(RpcPeer peer, Consumer<String> onDismissal) {
        this.onDismissal = onDismissal;
        this.peer = peer;
        this.executor = peer.endpoint(Message.EXECUTOR_ENDPOINT, ControlCodec.INSTANCE);
    }

    @Override
    public void send(Message message) {
        if (message instanceof Message.StopExecutor order && order.orderly() && executorId != null) {
            onDismissal.accept(executorId);
        }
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
