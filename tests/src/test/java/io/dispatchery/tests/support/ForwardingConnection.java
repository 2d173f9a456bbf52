package io.dispatchery.tests.support;

import io.dispatchery.api.transport.Connection;

/** A real connection, for a test to change some of its behaviour. */
public abstract class ForwardingConnection implements Connection {
    private final Connection real;

    protected ForwardingConnection(Connection real) {
        this.real = real;
    }

    @Override
    public void start(Receiver receiver) {
        real.start(receiver);
    }

    @Override
    public void send(byte[] frame) {
        real.send(frame);
    }

    @Override
    public boolean isWritable() {
        return real.isWritable();
    }

    @Override
    public Privacy privacy() {
        return real.privacy();
    }

    @Override
    public byte[] channelId() {
        return real.channelId();
    }

    @Override
    public String localHost() {
        return real.localHost();
    }

    @Override
    public String remoteHost() {
        return real.remoteHost();
    }

    @Override
    public void close() {
        real.close();
    }
}
