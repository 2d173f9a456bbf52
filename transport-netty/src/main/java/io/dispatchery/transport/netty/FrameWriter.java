package io.dispatchery.transport.netty;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Writes frames. A lone small frame goes to the socket from its sender's thread, which saves waking the loop. All
 * others queue, and the loop packs them into one batch at a time, so a burst costs few system calls and a backlog
 * holds little direct memory.
 */
final class FrameWriter {
    private static final int BATCH_BYTES = 128 << 10;
    private static final long HIGH_WATER = 2 << 20;
    private static final int SMALL_FRAME_BYTES = 16 << 10;
    private static final int TINY_FRAME_BYTES = 2 << 10;

    /** A frame that follows another this closely is part of a burst. */
    private static final long BURST_NANOS = 3_000;

    /** How many batches the loop writes before other connections get their turn. */
    private static final int BATCHES_PER_TURN = 8;

    private final Channels.Socket channel;
    private final boolean mayBypassPipeline;
    private final Runnable onWritable;
    private final Runnable pump = this::pump;
    private volatile boolean writable = true;

    // Guarded by this object.
    private final Queue<byte[]> queue = new ArrayDeque<>();
    /** Direct, which saves the JDK a copy. Each connection has one, so it is small. */
    private final ByteBuffer tinyFrame;

    private long queuedBytes;
    private int writtenOfHead;
    private boolean pumping;
    private boolean discarding;
    private long lastWrite = System.nanoTime();
    private @Nullable Runnable afterLast;

    FrameWriter(Channels.Socket channel, boolean mayBypassPipeline, Runnable onWritable) {
        this.channel = channel;
        this.mayBypassPipeline = mayBypassPipeline;
        this.onWritable = onWritable;
        this.tinyFrame = ByteBuffer.allocateDirect(mayBypassPipeline ? TINY_FRAME_BYTES : 0);
    }

    boolean isWritable() {
        return writable;
    }

    void send(byte[] frame) {
        synchronized (this) {
            if (discarding || afterLast != null) {
                return;
            }
            int length = Integer.BYTES + frame.length;
            if (!pumping) {
                writtenOfHead = writeNow(frame);
                if (writtenOfHead == length) {
                    writtenOfHead = 0;
                    return;
                }
                queuedBytes = -writtenOfHead;
            }
            queue.add(frame);
            queuedBytes += length;
            if (queuedBytes > HIGH_WATER) {
                writable = false;
            }
            if (pumping) {
                return;
            }
            pumping = true;
        }
        pumpLater();
    }

    /** Takes no more frames, and runs the step on the loop after the last has gone. False if called before. */
    boolean finish(Runnable step) {
        synchronized (this) {
            if (afterLast != null) {
                return false;
            }
            afterLast = step;
            if (pumping) {
                return true;
            }
            pumping = true;
        }
        pumpLater();
        return true;
    }

    synchronized void discard() {
        discarding = true;
        queue.clear();
    }

    private int writeNow(byte[] frame) {
        if (!mayBypassPipeline || frame.length > SMALL_FRAME_BYTES || System.nanoTime() - lastWrite < BURST_NANOS) {
            return 0;
        }
        int length = Integer.BYTES + frame.length;
        ByteBuffer bytes = length <= tinyFrame.capacity() ? tinyFrame.clear() : ByteBuffer.allocate(length);
        try {
            return channel.writeNow(bytes.putInt(frame.length).put(frame).flip());
        } catch (IOException e) {
            // The loop meets the same failure, and reports it.
            return 0;
        } finally {
            lastWrite = System.nanoTime();
        }
    }

    private void pumpLater() {
        try {
            channel.eventLoop().execute(pump);
        } catch (RejectedExecutionException e) {
            discard();
        }
    }

    /** Only one batch is ever in the pipeline, so whenever nothing is pumping, the socket has every earlier byte. */
    @SuppressWarnings("FutureReturnValueIgnored") // The listener hears the outcome.
    private void pump() {
        try {
            for (int turn = 0; turn < BATCHES_PER_TURN; turn++) {
                ByteBuf batch = nextBatch();
                if (batch == null) {
                    return;
                }
                var written = channel.writeAndFlush(batch);
                if (!written.isSuccess()) {
                    written.addListener(done -> resume(done.cause()));
                    return;
                }
            }
            pumpLater();
        } catch (Throwable e) {
            resume(e);
        }
    }

    private void resume(@Nullable Throwable failure) {
        if (failure == null) {
            pumpLater();
        } else {
            discard();
            if (channel.isOpen()) {
                channel.pipeline().fireExceptionCaught(failure);
            }
        }
    }

    private @Nullable ByteBuf nextBatch() {
        ByteBuf batch = null;
        Runnable last = null;
        boolean drained;
        synchronized (this) {
            if (queue.isEmpty()) {
                pumping = false;
                last = afterLast;
            } else {
                batch = channel.alloc().ioBuffer((int) Math.min(queuedBytes, BATCH_BYTES));
                fill(batch, (int) Math.min(queuedBytes, BATCH_BYTES));
            }
            drained = !writable && queuedBytes <= HIGH_WATER / 2;
            writable |= drained;
        }
        if (drained) {
            channel.eventLoop().execute(onWritable);
        }
        if (last != null) {
            last.run();
        }
        return batch;
    }

    private void fill(ByteBuf batch, int size) {
        queuedBytes -= size;
        while (batch.writerIndex() < size) {
            byte[] frame = queue.element();
            if (writtenOfHead < Integer.BYTES) {
                batch.writeByte(frame.length >>> (24 - 8 * writtenOfHead++));
            } else {
                int from = writtenOfHead - Integer.BYTES;
                int count = Math.min(frame.length - from, size - batch.writerIndex());
                batch.writeBytes(frame, from, count);
                writtenOfHead += count;
            }
            if (writtenOfHead == Integer.BYTES + frame.length) {
                queue.remove();
                writtenOfHead = 0;
            }
        }
    }
}
