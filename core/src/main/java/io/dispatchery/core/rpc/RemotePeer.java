package io.dispatchery.core.rpc;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.core.host.Threads;
import java.util.Map;

/** The node at the other end of a proved link. */
final class RemotePeer extends Peer {
    private final Link link;

    RemotePeer(Link link, Map<String, Mailbox<?>> mailboxes, Threads threads) {
        super(mailboxes, threads);
        this.link = link;
    }

    @Override
    void transmit(ByteSink frame) {
        link.send(frame);
    }

    @Override
    public String host() {
        return link.connection().remoteHost();
    }

    @Override
    public String localHost() {
        return link.connection().localHost();
    }

    @Override
    public long bytesReceived() {
        return link.bytesReceived();
    }

    @Override
    public boolean isConnected() {
        return link.endReason() == null;
    }

    @Override
    public void disconnect(String reason) {
        link.close(reason);
    }

    @Override
    public String toString() {
        return "peer on " + host();
    }
}
