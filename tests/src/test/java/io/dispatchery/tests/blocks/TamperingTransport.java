package io.dispatchery.tests.blocks;

import io.dispatchery.api.transport.Connection;
import io.dispatchery.api.transport.Transport;
import io.dispatchery.tests.support.ForwardingConnection;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Shows a filter each frame that is sent on an accepted connection. It may change the frame, or swallow it. */
record TamperingTransport(Transport real, Supplier<Predicate<byte[]>> filterOfNewConnection) implements Transport {
    @Override
    public URI listen(String host, int port, Consumer<Connection> acceptor) throws IOException {
        return real.listen(
                host, port, connection -> acceptor.accept(filtered(connection, filterOfNewConnection.get())));
    }

    @Override
    public CompletableFuture<Connection> connect(URI address) {
        return real.connect(address);
    }

    @Override
    public void close() {
        real.close();
    }

    private static Connection filtered(Connection connection, Predicate<byte[]> passes) {
        return new ForwardingConnection(connection) {
            @Override
            public void send(byte[] frame) {
                if (passes.test(frame)) {
                    super.send(frame);
                }
            }
        };
    }
}
