package io.dispatchery.examples.threads;

import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.api.plugin.DaemonThreads;
import java.util.concurrent.RejectedExecutionException;

/** Gives each attempt a new thread, so that none sees a {@link ThreadLocal} that another has set. */
final class FreshThreads implements ExecutorBackend {
    private final Context context;
    private volatile boolean closed;

    FreshThreads(Context context) {
        this.context = context;
    }

    @Override
    public int capacity() {
        return context.cores();
    }

    @Override
    public void launch(Attempt attempt) {
        if (closed) {
            throw new RejectedExecutionException("the executor has stopped");
        }
        Thread thread = DaemonThreads.create("attempt-" + attempt.id(), context.classLoader(), attempt);
        thread.start();
    }

    /** Each thread ends with its attempt, so there is no pool to shut down. */
    @Override
    public void close() {
        closed = true;
    }
}
