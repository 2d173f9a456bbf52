package io.dispatchery.transport.netty;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.IoRegistration;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.nio.NioIoHandle;
import io.netty.channel.nio.NioIoHandler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;

/** One of Netty's event loops, and the buffer through which its sockets read and write. */
final class Loop {
    private static final int BUFFER_BYTES = 128 << 10;

    private final SingleThreadIoEventLoop events;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);

    Loop(ThreadFactory threads) {
        events = new SingleThreadIoEventLoop(null, threads, NioIoHandler.newFactory());
    }

    /** Queues a step for the loop's thread. Returns false if the loop has ended. */
    boolean execute(Runnable step) {
        try {
            events.execute(step);
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }

    Future<?> schedule(Runnable step, Duration delay) {
        return events.schedule(step, NANOSECONDS.convert(delay), NANOSECONDS);
    }

    /** Starts to watch a socket. Only the loop's thread calls this. */
    IoRegistration register(NioIoHandle handle) throws IOException {
        handle.selectableChannel().configureBlocking(false);
        var registered = events.register(handle);
        if (!registered.isSuccess()) {
            throw new IOException("cannot watch the socket", registered.cause());
        }
        return registered.getNow();
    }

    /** Returns the buffer, emptied. Only the loop's thread uses it, for one read or one write at a time. */
    ByteBuffer buffer() {
        return buffer.clear();
    }

    /** Runs the steps that are queued, and then ends the thread. */
    @SuppressWarnings("FutureReturnValueIgnored") // The caller waits for the thread instead.
    void shutDown() {
        events.shutdownGracefully(0, 1, SECONDS);
    }
}
