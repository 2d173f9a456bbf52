package io.dispatchery.transport.netty;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Writes frames. A lone small frame goes to the socket from its sender's thread, which saves waking the loop. All
 * others queue, and the loop packs them into one batch at a time, so a burst costs few system calls.
 */
final class FrameWriter {
    private static final long HIGH_WATER = 2 << 20;
    private static final int SMALL_FRAME_BYTES = 16 << 10;
    private static final int TINY_FRAME_BYTES = 2 << 10;

    /** A frame that follows another this closely is part of a burst. */
    private static final long BURST_NANOS = 3_000;

    /** How many batches the loop writes before other connections get their turn. */
    private static final int BATCHES_PER_TURN = 8;

    private final Socket socket;
    private final Runnable onWritable;
    private final Runnable pump = this::pump;
    private volatile boolean writable = true;

    // Guarded by this object.
    private final Queue<byte[]> queue = new ArrayDeque<>();
    /** This buffer is direct, which saves the JDK a copy. Each connection has one, so it is small. */
    private final ByteBuffer tinyFrame = ByteBuffer.allocateDirect(TINY_FRAME_BYTES);

    private long queuedBytes;
    private int writtenOfHead;

    /** Whether the loop is going to call {@link #pump}, so that frames must queue behind what it has to write. */
    private boolean pumping;

    private boolean discarding;
    private long lastWrite = System.nanoTime();
    private @Nullable Runnable afterLast;

    FrameWriter(Socket socket, Runnable onWritable) {
        this.socket = socket;
        this.onWritable = onWritable;
    }

    boolean isWritable() {
        return writable;
    }

    void send(byte[] frame) {
        synchronized (this) {
            if (discarding || afterLast != null) {
                return;
            }
            if (!pumping && frame.length <= SMALL_FRAME_BYTES && System.nanoTime() - lastWrite >= BURST_NANOS) {
                pumping = !writeAlone(frame);
                return;
            }
            queue.add(frame);
            queuedBytes += Integer.BYTES + frame.length;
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

    private boolean writeAlone(byte[] frame) {
        int length = Integer.BYTES + frame.length;
        ByteBuffer bytes = length <= TINY_FRAME_BYTES ? tinyFrame.clear() : ByteBuffer.allocate(length);
        boolean drained = socket.write(bytes.putInt(frame.length).put(frame).flip());
        lastWrite = System.nanoTime();
        return drained;
    }

    private void pumpLater() {
        if (!socket.loop.execute(pump)) {
            discard();
        }
    }

    /** Writes batches for as long as the socket takes them. The loop calls it again once a full socket has drained. */
    void pump() {
        for (int turn = 0; turn < BATCHES_PER_TURN; turn++) {
            ByteBuffer batch = nextBatch();
            if (batch == null || !socket.write(batch)) {
                return;
            }
        }
        pumpLater();
    }

    private @Nullable ByteBuffer nextBatch() {
        ByteBuffer batch = null;
        Runnable last = null;
        boolean drained;
        synchronized (this) {
            if (!socket.isDrained()) {
                return null;
            }
            pumping = !queue.isEmpty();
            if (pumping) {
                batch = fill(socket.loop.buffer());
            } else {
                last = afterLast;
            }
            drained = !writable && queuedBytes <= HIGH_WATER / 2;
            writable |= drained;
        }
        if (drained) {
            socket.loop.execute(onWritable);
        }
        if (last != null) {
            last.run();
        }
        return batch;
    }

    private ByteBuffer fill(ByteBuffer batch) {
        while (batch.hasRemaining() && !queue.isEmpty()) {
            byte[] frame = queue.element();
            if (writtenOfHead < Integer.BYTES) {
                batch.put((byte) (frame.length >>> (24 - 8 * writtenOfHead++)));
            } else {
                int from = writtenOfHead - Integer.BYTES;
                int count = Math.min(frame.length - from, batch.remaining());
                batch.put(frame, from, count);
                writtenOfHead += count;
            }
            if (writtenOfHead == Integer.BYTES + frame.length) {
                queue.remove();
                writtenOfHead = 0;
            }
        }
        queuedBytes -= batch.position();
        return batch.flip();
    }
}
