package io.dispatchery.core.rpc;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.core.host.Threads;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.LoggerFactory;

/** A node as its own peer. Messages still become bytes. With no connection to end, a bad send throws. */
final class SelfPeer extends Peer {
    private final AtomicLong bytesReceived = new AtomicLong();
    private volatile boolean connected = true;

    SelfPeer(Map<String, Mailbox<?>> mailboxes, Threads threads) {
        super(mailboxes, threads);
    }

    @Override
    void transmit(ByteSink frame) {
        if (connected) {
            bytesReceived.addAndGet(frame.size());
            ByteSource fields = new ByteSource(frame.array(), 0, frame.size());
            onMessage(Kind.read(fields), fields, frame.size());
        }
    }

    @Override
    public void onEnding(String reason) {
        connected = false;
        super.onEnding(reason);
    }

    @Override
    public String host() {
        return "localhost";
    }

    @Override
    public String localHost() {
        return "localhost";
    }

    @Override
    public long bytesReceived() {
        return bytesReceived.get();
    }

    @Override
    public boolean isConnected() {
        return connected;
    }

    @Override
    public void disconnect(String reason) {
        LoggerFactory.getLogger(RpcNode.class).warn("A node cannot disconnect from itself: {}", reason);
    }

    @Override
    public String toString() {
        return "this node";
    }
}
