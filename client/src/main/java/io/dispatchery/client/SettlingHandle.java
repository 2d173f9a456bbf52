package io.dispatchery.client;

import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobResult;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A job with a part for the driver, such as counting its accumulator updates. That part runs once, on the first thread that
 * needs it, before any method says that the job is done. Thread-safe.
 */
final class SettlingHandle implements JobHandle {
    private final JobHandle handle;
    private final Object lock = new Object();

    /** The settlement is null once it has run. */
    private @Nullable Settlement settlement;

    private @Nullable JobFailedException failure;

    /** The driver's part of a job that has succeeded. If it throws, the job fails. */
    interface Settlement {
        /** Returns whether all of the result's updates have been counted. */
        boolean settle(JobResult result) throws Exception;
    }

    SettlingHandle(JobHandle handle, Settlement settlement) {
        this.handle = handle;
        this.settlement = settlement;
    }

    @Override
    public long id() {
        return handle.id();
    }

    @Override
    public String explain() {
        String explanation = handle.explain();
        JobFailedException failed = handle.isDone() ? settleIfSucceeded() : null;
        return failed == null ? explanation : "failed: " + failed.getMessage();
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return handle.cancel(mayInterruptIfRunning);
    }

    @Override
    public void kill() {
        handle.kill();
    }

    @Override
    public CompletableFuture<Void> whenStopped() {
        return handle.whenStopped();
    }

    @Override
    public boolean mayHaveStarted(Duration patience) {
        return handle.mayHaveStarted(patience);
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
        var unused = settleIfSucceeded();
        return true;
    }

    @Override
    public JobResult get() throws InterruptedException, ExecutionException {
        return settled(handle.get());
    }

    @Override
    public JobResult get(long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return settled(handle.get(timeout, unit));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the future that is returned.
    public CompletableFuture<JobResult> toCompletableFuture() {
        CompletableFuture<JobResult> future = new CompletableFuture<>();
        handle.toCompletableFuture().whenComplete((result, problem) -> {
            Throwable failed = problem != null ? problem : settle(result);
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

    /** Settles the job when it ends, even if nobody asks for its result. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failure is kept for whoever asks for the result.
    void settleWhenDone() {
        handle.toCompletableFuture().thenAccept(this::settle);
    }

    private JobResult settled(JobResult result) throws ExecutionException {
        JobFailedException failed = settle(result);
        if (failed != null) {
            throw new ExecutionException(failed);
        }
        return result;
    }

    /** As {@link #settle}, for a job that has ended in any way. */
    private @Nullable JobFailedException settleIfSucceeded() {
        try {
            return settle(handle.get());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return null;
        } catch (ExecutionException | CancellationException noUpdates) {
            return null;
        }
    }

    /** Returns why the driver's part failed, or null. */
    private @Nullable JobFailedException settle(JobResult result) {
        synchronized (lock) {
            if (settlement != null) {
                try {
                    if (settlement.settle(result)) {
                        handle.acknowledgeUpdates();
                    }
                } catch (JobFailedException e) {
                    failure = e;
                } catch (Throwable e) {
                    failure = Job.failedOnDriver(id(), e);
                }
                // A caller that has no stack left even for the failure leaves the job to the next one.
                settlement = null;
            }
            return failure;
        }
    }
}
