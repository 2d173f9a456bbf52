package io.dispatchery.api.executor;

import io.dispatchery.api.DispatcheryException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs attempts on threads that belong to the host. */
record LentThreads(Executor threads) implements ExecutorBackend.Provider {
    @Override
    public String name() {
        return "lent";
    }

    @Override
    public ExecutorBackend create(ExecutorBackend.Context context) {
        return new ExecutorBackend() {
            private volatile boolean closed;

            @Override
            public int capacity() {
                return context.cores();
            }

            @Override
            public void launch(Attempt attempt) {
                if (closed) {
                    throw new RejectedExecutionException("the executor has stopped");
                }
                AtomicReference<@Nullable Thread> launching = new AtomicReference<>(Thread.currentThread());
                threads.execute(() -> {
                    if (launching.get() == Thread.currentThread()) {
                        throw new DispatcheryException("the lent Executor runs work on the calling thread, which would"
                                + " stall the executor; lend one that queues work for threads of its own");
                    }
                    attempt.run();
                });
                launching.set(null);
            }

            @Override
            public void close() {
                closed = true;
            }
        };
    }
}
