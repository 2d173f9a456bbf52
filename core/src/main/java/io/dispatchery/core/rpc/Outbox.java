package io.dispatchery.core.rpc;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.transport.Connection;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What waits to be sent on one connection. A sender that finds nobody writing becomes the writer, and holds no lock
 * while it calls the transport, which may run the other end's code on this very thread.
 */
final class Outbox {
    /** Small enough that no collector treats a part as a huge object. */
    private static final int PART_BYTES = 256 << 10;

    /** After so many frames a sender leaves the writing to a shared thread, and returns to its own work. */
    private static final int FRAMES_PER_TURN = 64;

    private static final int ENTRY_OVERHEAD = 64;

    private final Connection connection;
    private final Executor threads;
    private final long limit;
    private final Consumer<String> abort;
    private final Queue<ByteSink> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    private final AtomicInteger wakeUps = new AtomicInteger();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private volatile @Nullable ByteSink last;
    private volatile boolean discarding;

    // Only the writer of the moment changes these.
    private final Checksums checksums = new Checksums();
    private int sentOfHead;
    private @Nullable Thread writer;

    Outbox(Connection connection, Executor threads, long limit, Consumer<String> abort) {
        this.connection = connection;
        this.threads = threads;
        this.limit = limit;
        this.abort = abort;
    }

    void add(ByteSink message) {
        if (message.size() > PART_BYTES || !wakeUps.compareAndSet(0, 1)) {
            enqueue(message);
            wake();
        } else if (!sendAtOnce(message)) {
            enqueue(message);
            write();
        } else if (!wakeUps.compareAndSet(1, 0)) {
            write();
        }
    }

    /** The usual case, which needs no queue. Only for the writer. */
    private boolean sendAtOnce(ByteSink message) {
        writer = Thread.currentThread();
        try {
            if (queuedBytes.get() > 0 || last != null || !connection.isWritable()) {
                return false;
            }
            send(exactBytes(message));
        } catch (Throwable e) {
            fail(e);
        } finally {
            writer = null;
        }
        return true;
    }

    private void enqueue(ByteSink message) {
        if (queuedBytes.addAndGet(weight(message)) > limit) {
            abort.accept("more than " + limit + " bytes wait to be sent to a peer that does not keep up; send less"
                    + " at once, or raise " + RpcSettings.QUEUE_SIZE.key());
            return;
        }
        queue.add(message);
    }

    /** Sends one last frame and closes the connection. What waits goes first, unless it is discarded. */
    void close(ByteSink lastFrame, boolean discard) {
        discarding = discard;
        last = lastFrame;
        wake();
    }

    /** Completes once the transport has been told to close. */
    CompletableFuture<Void> closed() {
        return closed;
    }

    boolean isWritingOnThisThread() {
        return writer == Thread.currentThread();
    }

    void wake() {
        if (wakeUps.getAndIncrement() == 0) {
            write();
        }
    }

    /** No single message fills the queue, whatever its length. */
    private long weight(ByteSink message) {
        return Math.min((long) message.size() + ENTRY_OVERHEAD, limit / 4);
    }

    private void write() {
        int frames = 0;
        int seen;
        do {
            seen = wakeUps.get();
            writer = Thread.currentThread();
            try {
                while (frames < FRAMES_PER_TURN && writeNext()) {
                    frames++;
                }
            } catch (Throwable e) {
                fail(e);
            }
            writer = null;
            if (frames == FRAMES_PER_TURN) {
                threads.execute(this::write);
                return;
            }
        } while (wakeUps.addAndGet(-seen) != 0);
    }

    private boolean writeNext() {
        if (closed.isDone()) {
            queue.clear();
            return false;
        }
        ByteSink lastFrame = last;
        ByteSink head = discarding ? null : queue.peek();
        // Once closing, the transport takes everything at once, so that a stalled peer cannot hold up the close.
        if (head != null && (lastFrame != null || connection.isWritable())) {
            send(nextFrameOf(head));
            return true;
        }
        if (lastFrame != null) {
            send(lastFrame.toByteArray());
            finish();
        }
        return false;
    }

    private byte[] nextFrameOf(ByteSink message) {
        if (message.size() <= Connection.MAX_FRAME_BYTES) {
            remove(message);
            return exactBytes(message);
        }
        int length = Math.min(PART_BYTES, message.size() - sentOfHead);
        ByteSink part = Kind.PART.begin(Integer.BYTES + length);
        part.writeInt(message.size());
        part.write(message.array(), sentOfHead, length);
        sentOfHead += length;
        if (sentOfHead == message.size()) {
            remove(message);
        }
        return exactBytes(part);
    }

    /** A sink that ends in one long write has no spare room, so bulk data is not copied again. */
    private static byte[] exactBytes(ByteSink sink) {
        return sink.array().length == sink.size() ? sink.array() : sink.toByteArray();
    }

    private void remove(ByteSink head) {
        queue.remove();
        queuedBytes.addAndGet(-weight(head));
        sentOfHead = 0;
    }

    private void send(byte[] frame) {
        checksums.seal(frame);
        connection.send(frame);
    }

    private void fail(Throwable cause) {
        abort.accept("sending failed: " + cause);
        finish();
    }

    private void finish() {
        queue.clear();
        connection.close();
        closed.complete(null);
    }
}
