package io.dispatchery.transport.netty;

import static java.util.Objects.requireNonNull;

import io.netty.channel.IoEvent;
import io.netty.channel.IoRegistration;
import io.netty.channel.nio.NioIoEvent;
import io.netty.channel.nio.NioIoHandle;
import io.netty.channel.nio.NioIoOps;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A connected socket on a loop. Every byte of every connection passes through here, encrypted once TLS has started.
 * Any thread may write, which saves waking the loop; a Netty channel would not allow that. Unless a method says
 * otherwise, only the loop's thread calls it.
 */
final class Socket implements NioIoHandle {
    /** Writers wait while bytes are unsent, so only TLS's own answers to a peer that does not read can pile up. */
    private static final int MOST_UNSENT_BYTES = 1 << 20;

    /** Hears what happens on a socket, on the loop's thread. What it throws closes the socket. */
    interface Handler {
        /** The buffer is valid only during the call. It is empty if TLS alone had a use for what arrived. */
        void onBytes(ByteBuffer bytes) throws Exception;

        /** The kernel has taken the bytes that an earlier write left unsent. */
        default void onDrained() {}

        /** Comes once, and last. The cause is null after an orderly end. */
        void onClosed(@Nullable Throwable cause);
    }

    final Loop loop;
    final InetSocketAddress local;
    final InetSocketAddress remote;

    private final SocketChannel channel;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private @Nullable Handler handler;
    private @Nullable IoRegistration registration;
    private boolean reading = true;

    /** Only the loop's thread sets it, and holds this object's monitor when it does. */
    private @Nullable TlsCodec tls;

    // Guarded by this object.
    private boolean outputEnded;
    private @Nullable ByteBuffer unsent;

    /** Any thread may make one. */
    Socket(SocketChannel channel, Loop loop) throws IOException {
        this.channel = channel;
        this.loop = loop;
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);

        local = (InetSocketAddress) channel.getLocalAddress();
        remote = (InetSocketAddress) channel.getRemoteAddress();
    }

    /** Starts to read. */
    void open(Handler first) throws IOException {
        handler = first;
        registration = loop.register(this);
        updateInterest();
    }

    void handOver(Handler next) {
        handler = next;
    }

    /** Encrypts from here on, and takes the bytes that have arrived already as the first of the handshake. */
    void startTls(TlsCodec codec, ByteBuffer arrived) throws Exception {
        synchronized (this) {
            tls = codec;
        }
        deliver(arrived);
    }

    void setReading(boolean wanted) {
        if (reading != wanted) {
            reading = wanted;
            updateInterest();
        }
    }

    /**
     * Takes all the bytes, from any thread, and never blocks. Returns whether the kernel has them; if not, the handler
     * hears {@link Handler#onDrained} or {@link Handler#onClosed} later. Being non-blocking, it is safe from interrupts.
     */
    synchronized boolean write(ByteBuffer bytes) {
        if (outputEnded) {
            return false;
        }
        try {
            return send(tls == null ? bytes : tls.encode(bytes));
        } catch (IOException | RuntimeException | Error e) {
            // Part of the bytes may have gone, so nothing may follow them.
            outputEnded = true;
            closeLater(e);
            return false;
        }
    }

    /** Whether the kernel has all that was written, and takes more. Any thread may ask. */
    synchronized boolean isDrained() {
        return unsent == null && !outputEnded;
    }

    private synchronized boolean send(ByteBuffer bytes) throws IOException {
        ByteBuffer earlier = unsent;
        if (earlier == null) {
            channel.write(bytes);
            if (!bytes.hasRemaining()) {
                return true;
            }
            loop.execute(this::updateInterest);
        } else if (earlier.remaining() > MOST_UNSENT_BYTES) {
            throw new IOException("the other end asks for answers that it does not read");
        }
        unsent = Buffers.joined(earlier, bytes);
        return false;
    }

    @Override
    public SelectableChannel selectableChannel() {
        return channel;
    }

    @Override
    public void handle(IoRegistration unused, IoEvent event) {
        NioIoOps ready = ((NioIoEvent) event).ops();
        try {
            if (ready.contains(NioIoOps.WRITE) && flush()) {
                updateInterest();
                requireNonNull(handler).onDrained();
            }
            if (ready.contains(NioIoOps.READ) && channel.isOpen()) {
                read();
            }
        } catch (Throwable e) {
            close(e);
        }
    }

    private synchronized boolean flush() throws IOException {
        if (unsent != null) {
            channel.write(unsent);
            unsent = unsent.hasRemaining() ? unsent : null;
        }
        return unsent == null;
    }

    private void read() throws Exception {
        ByteBuffer buffer = loop.buffer();
        if (channel.read(buffer) < 0) {
            close(null);
        } else {
            deliver(buffer.flip());
        }
    }

    private void deliver(ByteBuffer arrived) throws Exception {
        TlsCodec codec = tls;
        requireNonNull(handler).onBytes(codec == null ? arrived : decrypt(codec, arrived));
        if (codec != null && codec.hasEnded()) {
            close(null);
        }
    }

    /** Also sends what TLS has to say in return, which after a failure is the alert that tells the peer why. */
    private synchronized ByteBuffer decrypt(TlsCodec codec, ByteBuffer arrived) throws IOException {
        try {
            return codec.decode(arrived);
        } finally {
            ByteBuffer answer = codec.takeAnswer();
            if (answer != null && !outputEnded) {
                send(answer);
            }
        }
    }

    private synchronized void updateInterest() {
        if (registration != null && registration.isValid()) {
            NioIoOps wanted = reading ? NioIoOps.READ : NioIoOps.NONE;
            registration.submit(unsent == null ? wanted : wanted.with(NioIoOps.WRITE));
        }
    }

    /** Closes the sending half. */
    synchronized void endOutput() {
        outputEnded = true;
        try {
            channel.shutdownOutput();
        } catch (IOException e) {
            closeLater(e);
        }
    }

    /** Completes once the socket is closed. Any thread may ask. */
    CompletableFuture<Void> closed() {
        return closed;
    }

    /** Has the loop close the socket. Any thread may call this. */
    void closeLater(@Nullable Throwable cause) {
        loop.execute(() -> close(cause));
    }

    @Override
    public void close() {
        close(null);
    }

    void close(@Nullable Throwable cause) {
        if (closed.isDone()) {
            return;
        }
        synchronized (this) {
            outputEnded = true;
            unsent = null;
        }
        if (registration != null) {
            registration.cancel();
        }
        discard(channel);
        closed.complete(null);
        // The handler may be the caller, and its calls must not overlap.
        loop.execute(() -> {
            if (handler != null) {
                handler.onClosed(cause);
            }
        });
    }

    /** Closes a socket of the JDK's. Any thread may call this. */
    @SuppressWarnings("EmptyCatch") // The descriptor is released even if the close reports an error.
    static void discard(Closeable socket) {
        try {
            socket.close();
        } catch (IOException unused) {
        }
    }
}
