package io.dispatchery.client;

import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobResult;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A job with an outcome of its own, since the client submits the driver's jobs for it one by one, or late. */
abstract class CompositeJob implements JobHandle {
    final CompletableFuture<JobResult> outcome = new CompletableFuture<>();

    @Override
    public final boolean isCancelled() {
        return outcome.isCancelled();
    }

    @Override
    public final boolean isDone() {
        return outcome.isDone();
    }

    @Override
    public final JobResult get() throws InterruptedException, ExecutionException {
        return outcome.get();
    }

    @Override
    public final JobResult get(long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return outcome.get(timeout, unit);
    }

    @Override
    public final CompletableFuture<JobResult> toCompletableFuture() {
        return outcome;
    }
}
