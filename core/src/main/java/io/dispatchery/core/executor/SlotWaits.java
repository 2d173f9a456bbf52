package io.dispatchery.core.executor;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.core.control.Assignment;
import io.dispatchery.core.control.ExecutorControl;
import io.dispatchery.core.host.SerialLoop;
import io.dispatchery.core.settings.ExecutorSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** Lets the attempts of one executor wait without their slots, and finds threads for those that run meanwhile. Thread-safe. */
final class SlotWaits {
    private final ExecutorControl control;
    private final Executor loop;
    private final int mostWaiting;
    private final int backendThreads;

    /** How many threads wait for each attempt that has any. Guarded by this object. */
    private final Map<Assignment, Integer> waiting = new HashMap<>();

    private final AtomicInteger onBackend = new AtomicInteger();

    SlotWaits(ExecutorControl control, SerialLoop loop, Services services) {
        this.control = control;
        this.loop = loop::executeFromAnyDepth;
        this.mostWaiting = services.settings().get(ExecutorSettings.MAX_WAITING);
        this.backendThreads = services.backend.capacity();
    }

    /** Returns false if the backend has no thread left, since a waiting attempt keeps its own. Only the loop calls this. */
    boolean tryTakeBackendThread() {
        boolean free = onBackend.get() < backendThreads;
        if (free) {
            onBackend.incrementAndGet();
        }
        return free;
    }

    void returnBackendThread() {
        onBackend.decrementAndGet();
    }

    /** Returns whether the future is done. */
    boolean await(Assignment attempt, Future<?> future, long nanos) throws InterruptedException {
        if (future.isDone() || nanos <= 0) {
            return future.isDone();
        }
        long start = System.nanoTime();
        enter(attempt);
        CountDownLatch granted = new CountDownLatch(1);
        try {
            boolean done;
            try {
                done = awaitEnd(future, nanos);
            } finally {
                leave(attempt, granted);
            }
            if (done) {
                var unused = granted.await(nanos - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
            }
            return done;
        } finally {
            if (granted.getCount() > 0) {
                loop.execute(() -> control.resumeNow(attempt));
            }
        }
    }

    private static boolean awaitEnd(Future<?> future, long nanos) throws InterruptedException {
        try {
            future.get(nanos, TimeUnit.NANOSECONDS);
        } catch (ExecutionException | CancellationException | TimeoutException e) {
            // The caller asks the future how it ended.
        }
        return future.isDone();
    }

    private void enter(Assignment attempt) {
        // An attempt's own lock keeps its events in the order of its counts.
        synchronized (attempt) {
            if (count(attempt, 1) == 1) {
                loop.execute(() -> control.suspend(attempt));
            }
        }
    }

    /** While another thread of the attempt still waits, the cores stay free for what it waits for. */
    private void leave(Assignment attempt, CountDownLatch granted) {
        synchronized (attempt) {
            if (count(attempt, -1) == 0) {
                loop.execute(() -> control.resume(attempt, granted::countDown));
            } else {
                granted.countDown();
            }
        }
    }

    private synchronized int count(Assignment attempt, int change) {
        int threads = waiting.getOrDefault(attempt, 0) + change;
        if (threads == 0) {
            waiting.remove(attempt);
        } else if (waiting.containsKey(attempt) || waiting.size() < mostWaiting) {
            waiting.put(attempt, threads);
        } else {
            throw new PermanentFailureException(
                    mostWaiting + " tasks already wait for others on this executor, each on a thread;"
                            + " pass refs to compute as arguments in place of waiting for them, or raise the setting "
                            + ExecutorSettings.MAX_WAITING.key());
        }
        return threads;
    }
}
