package io.dispatchery.standalone.master;

import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.backend.standalone.protocol.ClusterCodec;
import io.dispatchery.backend.standalone.protocol.ClusterMessage;
import org.jspecify.annotations.Nullable;

/** A Worker or an application. The Master keeps it for a while after its connection ends, since it may come back. */
abstract class Member {
    private final String endpoint;

    final long registeredAt;

    @Nullable
    RpcPeer peer;

    long heardAt;

    Member(String endpoint, RpcPeer peer, long now) {
        this.endpoint = endpoint;
        this.peer = peer;
        this.registeredAt = now;
        this.heardAt = now;
    }

    final boolean isConnected() {
        return peer != null;
    }

    /** A message that cannot go costs the connection, and the next registration makes up for it. */
    final void send(ClusterMessage message) {
        if (peer != null) {
            try {
                peer.endpoint(endpoint, ClusterCodec.INSTANCE).send(message);
            } catch (RpcException e) {
                disconnect(String.valueOf(e.getMessage()));
            }
        }
    }

    final void disconnect(String reason) {
        if (peer != null) {
            peer.disconnect(reason);
            peer = null;
        }
    }
}
