package io.dispatchery.transport.netty;

import io.dispatchery.api.transport.Connection.Receiver;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Cuts what arrives into frames, and makes every call on the receiver. It runs on the loop. */
final class FrameReader {
    private final Socket socket;
    private @Nullable Receiver receiver;

    /** What arrived before the start. The socket is not read while there is any. */
    private @Nullable ByteBuffer unread;

    private int length;
    private int filled;
    private byte @Nullable [] frame;
    private boolean inputEnded;
    private boolean stopped;
    private boolean reported;
    private @Nullable Throwable failure;

    FrameReader(Socket socket) {
        this.socket = socket;
    }

    void start(Receiver receiver) {
        this.receiver = receiver;
        advance();
    }

    void writable() {
        if (receiver != null && !reported) {
            receiver.onWritable();
        }
    }

    /** Drops everything from here on. */
    void stop() {
        stopped = true;
        advance();
    }

    void arrived(ByteBuffer bytes) {
        if (unread == null) {
            deliver(bytes);
        }
        if (bytes.hasRemaining() && !stopped) {
            unread = Buffers.joined(unread, bytes);
            socket.setReading(false);
        }
    }

    /** The socket has closed. What it had delivered by then is still passed on. */
    void ended(@Nullable Throwable cause) {
        inputEnded = true;
        failure = failure == null ? cause : failure;
        advance();
    }

    /** Delivers as much as may be delivered now. */
    private void advance() {
        ByteBuffer waiting = unread;
        if (waiting != null) {
            deliver(waiting);
            if (stopped || !waiting.hasRemaining()) {
                unread = null;
                socket.setReading(true);
            }
        }
        if (receiver != null && !reported && (stopped || (inputEnded && unread == null))) {
            reported = true;
            frame = null;
            receiver.onClosed(failure);
        }
    }

    private void deliver(ByteBuffer bytes) {
        Receiver to = receiver;
        try {
            while (to != null && !stopped && bytes.hasRemaining()) {
                read(bytes, to);
            }
        } catch (Throwable e) {
            stopped = true;
            failure = failure == null ? e : failure;
            socket.close(e);
        }
    }

    private void read(ByteBuffer bytes, Receiver to) throws IOException {
        byte[] target = frame;
        if (target == null) {
            for (; filled < Integer.BYTES && bytes.hasRemaining(); filled++) {
                length = length << 8 | (bytes.get() & 0xFF);
            }
            if (filled < Integer.BYTES) {
                return;
            }
            int limit = to.frameLimit();
            if (length < 0 || length > limit) {
                throw new IOException(
                        "a frame of " + Integer.toUnsignedString(length) + " bytes is over the limit of " + limit);
            }
            target = new byte[length];
            frame = target;
            filled = 0;
        }
        int count = Math.min(target.length - filled, bytes.remaining());
        bytes.get(target, filled, count);
        filled += count;
        if (filled == target.length) {
            frame = null;
            filled = 0;
            to.onFrame(target);
        }
    }
}
