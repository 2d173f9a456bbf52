package io.dispatchery.core.pool;

import com.google.auto.service.AutoService;
import io.dispatchery.api.executor.ExecutorBackend;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs attempts on one reused thread for each slot. The JDK's pool would take longer over each than a small task does.
 */
public final class ThreadPoolBackend implements ExecutorBackend {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final int slots;

    // Guarded by this object.
    private final List<Worker> workers = new ArrayList<>();
    private final Deque<Worker> idle = new ArrayDeque<>();
    private final Deque<Attempt> waiting = new ArrayDeque<>();

    private volatile boolean closed;

    private ThreadPoolBackend(int slots) {
        this.slots = slots;
    }

    @Override
    public int capacity() {
        return slots;
    }

    @Override
    public void launch(Attempt attempt) {
        Worker woken = assign(attempt);
        if (woken != null) {
            LockSupport.unpark(woken.thread);
        }
    }

    /** Returns the worker to wake, if any. */
    private synchronized @Nullable Worker assign(Attempt attempt) {
        if (closed) {
            throw new RejectedExecutionException("the executor has stopped");
        }
        Worker worker = idle.pollLast();
        if (worker != null) {
            worker.given = attempt;
        } else if (workers.size() < slots) {
            Worker added = new Worker(attempt);
            added.thread.start();
            workers.add(added);
        } else {
            waiting.addLast(attempt);
        }
        return worker;
    }

    /** Null if the worker is now idle. */
    private synchronized @Nullable Attempt nextFor(Worker worker) {
        Attempt next = waiting.pollFirst();
        if (next == null) {
            worker.given = null;
            idle.addLast(worker);
        }
        return next;
    }

    @Override
    public void close() {
        List<Worker> made;
        synchronized (this) {
            closed = true;
            made = List.copyOf(workers);
        }
        made.forEach(worker -> LockSupport.unpark(worker.thread));
        long deadline = System.nanoTime() + PATIENCE_NANOS;
        try {
            for (Worker worker : made) {
                TimeUnit.NANOSECONDS.timedJoin(worker.thread, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private final class Worker implements Runnable {
        final Thread thread = new Thread(null, this, "dispatchery-task-" + workers.size(), 0, false);
        volatile @Nullable Attempt given;

        Worker(Attempt first) {
            thread.setDaemon(true);
            given = first;
        }

        @Override
        public void run() {
            for (Attempt attempt = given; attempt != null; attempt = next()) {
                attempt.run();
            }
        }

        /** Null once the backend is closed. */
        private @Nullable Attempt next() {
            Attempt queued = nextFor(this);
            if (queued != null) {
                return queued;
            }
            while (given == null && !closed) {
                LockSupport.park(this);
                Thread.interrupted();
            }
            return given;
        }
    }

    /** Provides it as {@code pool}. */
    @AutoService(ExecutorBackend.Provider.class)
    public static final class Provider implements ExecutorBackend.Provider {
        public Provider() {}

        @Override
        public String name() {
            return "pool";
        }

        @Override
        public ExecutorBackend create(Context context) {
            return new ThreadPoolBackend(context.cores());
        }
    }
}
