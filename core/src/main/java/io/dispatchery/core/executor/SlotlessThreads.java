package io.dispatchery.core.executor;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs the attempts of one stage that take no slot, beside the executor backend, whose threads may all be busy. A few
 * threads share the brief steps, such as the start and the end of an asynchronous attempt. An attempt that may block
 * keeps its thread, and another thread takes that one's place. Thread-safe.
 */
final class SlotlessThreads implements Executor {
    private static final int FEW = 4;

    private final Executor threads;
    private final int limit;

    // Guarded by this object.
    private final Queue<Runnable> steps = new ArrayDeque<>();
    private int sharing;

    SlotlessThreads(Executor threads, int slots) {
        this.threads = threads;
        this.limit = Math.max(FEW, slots);
    }

    /** Queues a brief step, which must not throw. If no thread can be started, this throws and the step never runs. */
    @Override
    public synchronized void execute(Runnable step) {
        if (sharing < limit) {
            addThread();
        }
        steps.add(step);
    }

    /** Runs work that may block. Only a step calls this, and its thread is not counted in the meantime. */
    <T> T block(Callable<T> work) throws Exception {
        try {
            standAside();
            return work.call();
        } finally {
            synchronized (this) {
                sharing++;
            }
        }
    }

    private synchronized void standAside() {
        sharing--;
        if (!steps.isEmpty() && sharing < limit) {
            addThread();
        }
    }

    private synchronized void addThread() {
        threads.execute(() -> {
            for (Runnable step = next(); step != null; step = next()) {
                step.run();
            }
        });
        sharing++;
    }

    private synchronized @Nullable Runnable next() {
        Runnable step = sharing > limit ? null : steps.poll();
        if (step == null) {
            sharing--;
        }
        return step;
    }
}
