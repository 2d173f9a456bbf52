package io.dispatchery.transport.netty;

import io.netty.channel.IoEvent;
import io.netty.channel.IoRegistration;
import io.netty.channel.nio.NioIoHandle;
import io.netty.channel.nio.NioIoOps;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.function.Consumer;

/** A listening socket on a loop, which hands over each socket that it accepts. */
final class Acceptor implements NioIoHandle {
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(1);

    private final ServerSocketChannel server;
    private final Loop loop;
    private final Consumer<SocketChannel> onAccepted;

    Acceptor(ServerSocketChannel server, Loop loop, Consumer<SocketChannel> onAccepted) {
        this.server = server;
        this.loop = loop;
        this.onAccepted = onAccepted;
    }

    void start(Consumer<Throwable> onFailure) {
        loop.execute(() -> {
            try {
                loop.register(this).submit(NioIoOps.ACCEPT);
            } catch (IOException | RuntimeException e) {
                onFailure.accept(e);
                close();
            }
        });
    }

    @Override
    public SelectableChannel selectableChannel() {
        return server;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The pause is never called off.
    public void handle(IoRegistration registration, IoEvent event) {
        try {
            SocketChannel accepted = server.accept();
            if (accepted != null) {
                onAccepted.accept(accepted);
            }
        } catch (IOException e) {
            // Accepting fails when descriptors run out, and trying again at once would only spin.
            registration.submit(NioIoOps.NONE);
            loop.schedule(
                    () -> {
                        if (registration.isValid()) {
                            registration.submit(NioIoOps.ACCEPT);
                        }
                    },
                    PAUSE_AFTER_FAILURE);
        }
    }

    /** Stops listening. Only the loop's thread calls this. */
    @Override
    public void close() {
        Socket.discard(server);
    }
}
