package io.dispatchery.task.result;

import io.dispatchery.api.plugin.DaemonThreads;
import io.dispatchery.api.task.PermanentFailureException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** An actor's object on its executor. One attempt at a time has it, even while a killed one runs on. Thread-safe. */
final class ActorObject implements AutoCloseable {
    private final ValueFunction state;
    private final ReentrantLock lock = new ReentrantLock();

    /** It has a thread only while batches of several calls keep coming. */
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, work -> DaemonThreads.create("dispatchery-actor-timer", null, work));

    // Guarded by the lock.
    private long lastBatch = -1;
    private boolean closed;

    ActorObject(ValueFunction state) {
        this.state = state;
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(1, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
    }

    /** Waits for the object, which is the caller's until {@link #leave}. Throws if the batch has had its turn. */
    @SuppressWarnings("LockNotBeforeTry") // The caller unlocks.
    ValueFunction enter(long batch) throws InterruptedException {
        lock.lockInterruptibly();
        if (closed || batch <= lastBatch) {
            String reason =
                    closed ? "the actor is closed" : "this call of an actor has started before, and is not repeated";
            lock.unlock();
            throw new PermanentFailureException(reason);
        }
        lastBatch = batch;
        return state;
    }

    void leave() {
        lock.unlock();
    }

    /** Call this between {@link #enter} and {@link #leave}. */
    Future<?> after(long nanos, Runnable action) {
        return timer.schedule(action, nanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public void close() throws Exception {
        timer.shutdownNow();
        lock.lockInterruptibly();
        try {
            boolean first = !closed;
            closed = true;
            if (first && state instanceof AutoCloseable closeable) {
                closeable.close();
            }
        } finally {
            lock.unlock();
        }
    }
}
