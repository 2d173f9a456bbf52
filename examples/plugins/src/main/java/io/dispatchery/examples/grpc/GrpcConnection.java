package io.dispatchery.examples.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.transport.Connection;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * What both ends of a call do. gRPC delivers a message only on request, so its flow control holds the peer back until
 * the start. Each call on the receiver is a task for one event loop, so none overlaps or nests in another.
 */
abstract class GrpcConnection implements Connection {
    /** Completes when this end closes, with the cause or with null. */
    final CompletableFuture<Throwable> closed = new CompletableFuture<>();

    private final Executor loop;
    private volatile Receiver receiver;

    GrpcConnection(Executor loop) {
        this.loop = loop;
    }

    /** The two addresses of the socket. A relay has other addresses on its other socket. */
    static byte[] channelId(SocketAddress client, SocketAddress server) {
        return (client + " to " + server).getBytes(UTF_8);
    }

    abstract void request(int messages);

    abstract void write(byte[] frame);

    /** Ends this direction of the call, after what was written. */
    abstract void finish();

    @Override
    public void start(Receiver receiver) {
        this.receiver = receiver;
        closed.thenAcceptAsync(receiver::onClosed, loop);
        request(1);
    }

    /** A call is not thread-safe, hence the lock. It queues what it cannot send yet. */
    @Override
    public synchronized void send(byte[] frame) {
        if (!closed.isDone()) {
            write(frame);
        }
    }

    @Override
    public Privacy privacy() {
        return Privacy.MACHINE_LOCAL;
    }

    @Override
    public void close() {
        close(null);
    }

    private synchronized void close(Throwable cause) {
        if (closed.complete(cause)) {
            finish();
            // What the peer still sends is read and dropped, so that the call can end.
            request(Integer.MAX_VALUE);
        }
    }

    /** gRPC has one limit for all messages, so a frame over the receiver's lower one is refused only once it is here. */
    void heardFrame(byte[] frame) {
        whileOpen(() -> {
            if (frame.length > receiver.frameLimit()) {
                close(new IOException("a frame of " + frame.length + " bytes is over the limit"));
            } else {
                receiver.onFrame(frame);
                request(1);
            }
        });
    }

    void heardReady() {
        if (receiver != null) {
            whileOpen(receiver::onWritable);
        }
    }

    void heardEnd(Throwable cause) {
        whileOpen(() -> close(cause));
    }

    private void whileOpen(Runnable step) {
        loop.execute(() -> {
            if (!closed.isDone()) {
                step.run();
            }
        });
    }
}
