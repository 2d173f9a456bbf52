package io.dispatchery.client;

import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.serializer.Serializer;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A host's own job. Its accumulator updates are counted once, before any method says that it is done. Thread-safe. */
final class CountingHandle implements JobHandle {
    private final JobHandle handle;
    private final Serializer serializer;
    private final Accumulators accumulators;
    private final Object lock = new Object();
    private boolean counted;
    private @Nullable JobFailedException failure;

    CountingHandle(JobHandle handle, Serializer serializer, Accumulators accumulators) {
        this.handle = handle;
        this.serializer = serializer;
        this.accumulators = accumulators;
    }

    @Override
    public long id() {
        return handle.id();
    }

    @Override
    public String explain() {
        String explanation = handle.explain();
        JobFailedException failed = handle.isDone() ? countIfSucceeded() : null;
        return failed == null ? explanation : "failed: " + failed.getMessage();
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return handle.cancel(mayInterruptIfRunning);
    }

    @Override
    public boolean isCancelled() {
        return handle.isCancelled();
    }

    @Override
    public boolean isDone() {
        if (!handle.isDone()) {
            return false;
        }
        var unused = countIfSucceeded();
        return true;
    }

    @Override
    public JobResult get() throws InterruptedException, ExecutionException {
        return counted(handle.get());
    }

    @Override
    public JobResult get(long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return counted(handle.get(timeout, unit));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the future that is returned.
    public CompletableFuture<JobResult> toCompletableFuture() {
        CompletableFuture<JobResult> future = new CompletableFuture<>();
        handle.toCompletableFuture().whenComplete((result, problem) -> {
            Throwable failed = problem != null ? problem : count(result);
            if (failed == null) {
                future.complete(result);
            } else {
                future.completeExceptionally(failed);
            }
        });
        future.whenComplete((result, problem) -> {
            if (future.isCancelled()) {
                cancel(true);
            }
        });
        return future;
    }

    @Override
    public void acknowledgeUpdates() {
        if (isDone()) {
            handle.acknowledgeUpdates();
        }
    }

    /** Counts the updates when the job ends, even if nobody asks for its result. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failure is kept for whoever asks for the result.
    void countWhenDone() {
        handle.toCompletableFuture().thenAccept(this::count);
    }

    private JobResult counted(JobResult result) throws ExecutionException {
        JobFailedException failed = count(result);
        if (failed != null) {
            throw new ExecutionException(failed);
        }
        return result;
    }

    /** As {@link #count}, for a job that has ended in any way. */
    private @Nullable JobFailedException countIfSucceeded() {
        try {
            return count(handle.get());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return null;
        } catch (ExecutionException | CancellationException noUpdates) {
            return null;
        }
    }

    /** Returns why the updates could not be counted, or null. */
    private @Nullable JobFailedException count(JobResult result) {
        synchronized (lock) {
            if (!counted && !result.updates().isEmpty()) {
                try {
                    // Updates under the host's own ids must stay in later results, until it acknowledges them itself.
                    if (accumulators.countOwn(result.updates(), serializer)) {
                        handle.acknowledgeUpdates();
                    }
                } catch (Throwable e) {
                    failure = Job.failedOnDriver(id(), e);
                }
                counted = true;
            }
            return failure;
        }
    }
}
