package io.dispatchery.transport.netty;

import io.dispatchery.api.transport.Connection;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One TCP connection. On the wire a frame is its length in four bytes, and then its bytes. */
final class NettyConnection implements Connection, Socket.Handler {
    /** How long a closed connection has to deliver what was sent. */
    private static final Duration LINGER = Duration.ofSeconds(60);

    private final Socket socket;
    private final Privacy privacy;
    private final byte[] channelId;
    private final FrameWriter writer;
    private final FrameReader reader;
    private final CompletableFuture<Void> flushed = new CompletableFuture<>();
    private @Nullable Future<?> lingering;

    NettyConnection(Socket socket, Privacy privacy, byte[] channelId) {
        this.socket = socket;
        this.privacy = privacy;
        this.channelId = channelId;
        this.reader = new FrameReader(socket);
        this.writer = new FrameWriter(socket, reader::writable);
    }

    @Override
    public void onBytes(ByteBuffer bytes) {
        reader.arrived(bytes);
    }

    @Override
    public void onDrained() {
        writer.pump();
    }

    @Override
    public void onClosed(@Nullable Throwable cause) {
        writer.discard();
        flushed.complete(null);
        if (lingering != null) {
            lingering.cancel(false);
        }
        reader.ended(cause);
    }

    @Override
    public void start(Receiver receiver) {
        if (!socket.loop.execute(() -> reader.start(receiver))) {
            Thread messenger = new Thread(() -> receiver.onClosed(null), "dispatchery-netty-closed");
            messenger.setDaemon(true);
            messenger.start();
        }
    }

    @Override
    public void send(byte[] frame) {
        writer.send(frame);
    }

    @Override
    public boolean isWritable() {
        return writer.isWritable();
    }

    @Override
    public Privacy privacy() {
        return privacy;
    }

    @Override
    public byte[] channelId() {
        return channelId.clone();
    }

    @Override
    public String localHost() {
        return socket.local.getAddress().getHostAddress();
    }

    @Override
    public String remoteHost() {
        return socket.remote.getAddress().getHostAddress();
    }

    /**
     * Closes only the sending half, and drops what still arrives until the peer closes too. A full close would answer
     * those bytes with a reset, which destroys what the peer has yet to read.
     */
    @Override
    public void close() {
        boolean first = writer.finish(() -> {
            socket.endOutput();
            flushed.complete(null);
        });
        if (first) {
            socket.loop.execute(() -> {
                if (!socket.closed().isDone()) {
                    lingering = socket.loop.schedule(socket::close, LINGER);
                }
                reader.stop();
            });
        }
    }

    /** Completes once the kernel has all that was sent before the close, or the connection is gone. */
    CompletableFuture<Void> flushed() {
        return flushed;
    }

    /** Completes once the socket is closed. */
    Future<?> released() {
        return socket.closed();
    }
}
