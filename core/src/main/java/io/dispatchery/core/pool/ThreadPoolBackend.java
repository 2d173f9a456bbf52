package io.dispatchery.core.pool;

import com.google.auto.service.AutoService;
import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.api.plugin.DaemonThreads;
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
    private final ClassLoader loader;

    // Guarded by this object.
    private final List<Worker> workers = new ArrayList<>();
    private final List<Worker> leaving = new ArrayList<>();
    private final Deque<Worker> idle = new ArrayDeque<>();
    private final Deque<Attempt> waiting = new ArrayDeque<>();

    private int made;
    private volatile boolean closed;

    private ThreadPoolBackend(int slots, ClassLoader loader) {
        this.slots = slots;
        this.loader = loader;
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
            addWorker(attempt);
        } else {
            waiting.addLast(attempt);
        }
        return worker;
    }

    private synchronized void addWorker(Attempt first) {
        Worker added = new Worker(first, made++);
        added.thread.start();
        workers.add(added);
    }

    /** Returns the worker's next attempt, or null if the worker is now idle, or has left. */
    private synchronized @Nullable Attempt nextFor(Worker worker) {
        Attempt next = waiting.pollFirst();
        if (worker.retired) {
            dismiss(worker);
            if (next != null) {
                addWorker(next);
            }
            return null;
        }
        if (next == null) {
            worker.given = null;
            idle.addLast(worker);
        }
        return next;
    }

    @Override
    public synchronized void renewThreads() {
        for (Worker worker : workers) {
            worker.retired = true;
        }
        for (Worker worker = idle.poll(); worker != null; worker = idle.poll()) {
            dismiss(worker);
            LockSupport.unpark(worker.thread);
        }
    }

    private synchronized void dismiss(Worker worker) {
        worker.given = null;
        worker.dismissed = true;
        workers.remove(worker);
        leaving.removeIf(gone -> !gone.thread.isAlive());
        leaving.add(worker);
    }

    @Override
    public void close() {
        List<Worker> all;
        synchronized (this) {
            closed = true;
            all = new ArrayList<>(workers);
            all.addAll(leaving);
        }
        all.forEach(worker -> LockSupport.unpark(worker.thread));
        long deadline = System.nanoTime() + PATIENCE_NANOS;
        try {
            for (Worker worker : all) {
                TimeUnit.NANOSECONDS.timedJoin(worker.thread, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private final class Worker implements Runnable {
        final Thread thread;
        volatile @Nullable Attempt given;
        volatile boolean dismissed;

        /** Whether it leaves after its attempt. Guarded by the backend. */
        boolean retired;

        Worker(Attempt first, int number) {
            thread = DaemonThreads.create("dispatchery-task-" + number, loader, this);
            given = first;
        }

        @Override
        public void run() {
            for (Attempt attempt = given; attempt != null; attempt = next()) {
                attempt.run();
            }
        }

        /** Returns null once the backend is closed, or has dismissed this worker. */
        private @Nullable Attempt next() {
            Attempt queued = nextFor(this);
            if (queued != null) {
                return queued;
            }
            while (given == null && !closed && !dismissed) {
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
            return new ThreadPoolBackend(context.cores(), context.classLoader());
        }
    }
}
