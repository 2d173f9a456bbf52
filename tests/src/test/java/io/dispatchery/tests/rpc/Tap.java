package io.dispatchery.tests.rpc;

import io.dispatchery.api.transport.Connection;
import io.dispatchery.api.transport.Transport;
import io.dispatchery.tests.support.ForwardingConnection;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** A real transport whose frames, privacy and channel identity a test can change. */
public final class Tap implements Transport {
    private final Transport real;
    public volatile Function<byte[], List<byte[]>> outgoing = List::of;
    volatile Function<byte[], List<byte[]>> incoming = List::of;
    volatile Connection.Privacy privacy;
    volatile byte[] channelId;
    volatile Connection latest;

    public Tap(Transport real) {
        this.real = real;
    }

    @Override
    public URI listen(String host, int port, Consumer<Connection> acceptor) throws IOException {
        return real.listen(host, port, connection -> acceptor.accept(new Tapped(connection)));
    }

    @Override
    public CompletableFuture<Connection> connect(URI address) {
        return real.connect(address).thenApply(Tapped::new);
    }

    @Override
    public void close() {
        real.close();
    }

    private final class Tapped extends ForwardingConnection {
        Tapped(Connection connection) {
            super(connection);
            latest = connection;
        }

        @Override
        public void start(Receiver receiver) {
            super.start(new Receiver() {
                @Override
                public int frameLimit() {
                    return receiver.frameLimit();
                }

                @Override
                public void onFrame(byte[] frame) {
                    incoming.apply(frame).forEach(receiver::onFrame);
                }

                @Override
                public void onWritable() {
                    receiver.onWritable();
                }

                @Override
                public void onClosed(Throwable cause) {
                    receiver.onClosed(cause);
                }
            });
        }

        @Override
        public void send(byte[] frame) {
            outgoing.apply(frame).forEach(super::send);
        }

        @Override
        public Privacy privacy() {
            return privacy == null ? super.privacy() : privacy;
        }

        @Override
        public byte[] channelId() {
            return channelId == null ? super.channelId() : channelId;
        }
    }
}
