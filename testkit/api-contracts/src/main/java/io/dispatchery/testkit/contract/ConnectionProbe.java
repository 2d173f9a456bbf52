package io.dispatchery.testkit.contract;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.dispatchery.api.transport.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One end of a connection under test. It notes what it hears, and each call that comes when it must not. */
final class ConnectionProbe implements Connection.Receiver {
    final Connection connection;
    final BlockingQueue<byte[]> frames = new LinkedBlockingQueue<>();
    final Semaphore writableSignals = new Semaphore(0);
    final List<String> nestedCalls = new CopyOnWriteArrayList<>();
    final List<String> callsAfterClose = new CopyOnWriteArrayList<>();
    volatile int limit = Connection.MAX_FRAME_BYTES;
    volatile Consumer<byte[]> reaction = frame -> {};
    volatile Runnable reactionToClose = () -> {};
    volatile @Nullable Throwable closeCause;

    private final Duration patience;
    private final Set<Thread> callers = ConcurrentHashMap.newKeySet();
    private final AtomicInteger running = new AtomicInteger();
    private final CountDownLatch closed = new CountDownLatch(1);

    ConnectionProbe(Connection connection, Duration patience) {
        this.connection = connection;
        this.patience = patience;
    }

    void start() {
        call(() -> connection.start(this));
    }

    void send(byte[] frame) {
        call(() -> connection.send(frame));
    }

    void close() {
        call(connection::close);
    }

    byte[] nextFrame() throws InterruptedException {
        byte[] frame = frames.poll(patience.toNanos(), NANOSECONDS);
        if (frame == null) {
            throw new AssertionError("a frame did not arrive within " + patience);
        }
        return frame;
    }

    void awaitClosed() throws InterruptedException {
        assertTrue(closed.await(patience.toNanos(), NANOSECONDS), "onClosed did not come within " + patience);
    }

    private void call(Runnable call) {
        callers.add(Thread.currentThread());
        try {
            call.run();
        } finally {
            callers.remove(Thread.currentThread());
        }
    }

    private void hear(String method, Runnable effect) {
        if (running.getAndIncrement() > 0) {
            nestedCalls.add(method + " overlapped another call");
        }
        if (callers.contains(Thread.currentThread())) {
            nestedCalls.add(method + " came from inside a call on its own connection");
        }
        if (closed.getCount() == 0) {
            callsAfterClose.add(method);
        }
        try {
            effect.run();
        } finally {
            running.decrementAndGet();
        }
    }

    @Override
    public int frameLimit() {
        return limit;
    }

    @Override
    public void onFrame(byte[] frame) {
        hear("onFrame", () -> {
            reaction.accept(frame);
            frames.add(frame);
        });
    }

    @Override
    public void onWritable() {
        hear("onWritable", writableSignals::release);
    }

    @Override
    public void onClosed(@Nullable Throwable cause) {
        hear("onClosed", () -> {
            closeCause = cause;
            reactionToClose.run();
            closed.countDown();
        });
    }
}
