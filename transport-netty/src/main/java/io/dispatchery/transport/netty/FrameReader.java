package io.dispatchery.transport.netty;

import io.dispatchery.api.transport.Connection.Receiver;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Cuts what arrives into frames, and makes every call on the receiver. All but {@link #pause} runs on the loop. */
final class FrameReader extends ChannelInboundHandlerAdapter {
    private final Channels.Socket channel;
    private final Queue<ByteBuf> unread = new ArrayDeque<>(2);
    private volatile boolean paused;
    private @Nullable Receiver receiver;
    private int length;
    private int filled;
    private byte @Nullable [] frame;
    private boolean inputEnded;
    private boolean stopped;
    private boolean reported;
    private @Nullable Throwable failure;

    FrameReader(Channels.Socket channel) {
        this.channel = channel;
    }

    void start(Receiver receiver) {
        this.receiver = receiver;
        advance();
    }

    void pause(boolean paused) {
        this.paused = paused;
    }

    void writable() {
        if (receiver != null && !reported) {
            receiver.onWritable();
        }
    }

    /** Drops everything from here on. */
    void stop(@Nullable Throwable cause) {
        stopped = true;
        failure = failure == null ? cause : failure;
        advance();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        unread.add((ByteBuf) bytes);
        advance();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        inputEnded = true;
        advance();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The close is heard as channelInactive.
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        failure = failure == null ? cause : failure;
        channel.close();
    }

    /** Delivers as much as may be delivered now. */
    @SuppressWarnings("FutureReturnValueIgnored") // The close is heard as channelInactive.
    void advance() {
        Receiver to = receiver;
        try {
            for (ByteBuf bytes = unread.peek(); bytes != null; bytes = unread.peek()) {
                if (stopped || !bytes.isReadable()) {
                    unread.remove().release();
                } else if (to != null && !paused) {
                    ByteBuffer view = bytes.nioBuffer();
                    read(view, to);
                    bytes.skipBytes(bytes.readableBytes() - view.remaining());
                } else {
                    break;
                }
            }
        } catch (Throwable e) {
            channel.close();
            stop(e);
        }
        if (channel.isOpen() && channel.config().isAutoRead() != unread.isEmpty()) {
            channel.config().setAutoRead(unread.isEmpty());
        }
        if (to != null && !reported && (stopped || (inputEnded && unread.isEmpty()))) {
            reported = true;
            frame = null;
            to.onClosed(failure);
        }
    }

    /** Delivers all that the socket has, unless something waits or the input has ended: those are the pipeline's. */
    @SuppressWarnings("FutureReturnValueIgnored") // The close is heard as channelInactive.
    boolean readNow() {
        Receiver to = receiver;
        if (to == null || paused || stopped || !unread.isEmpty()) {
            return false;
        }
        try {
            ByteBuffer bytes = channel.readNow();
            if (!bytes.hasRemaining()) {
                return false;
            }
            do {
                read(bytes, to);
            } while (!stopped && bytes.hasRemaining());
        } catch (Throwable e) {
            channel.close();
            stop(e);
        }
        return true;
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
