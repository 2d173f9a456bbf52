package io.dispatchery.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.serializer.NotSerializable;
import io.dispatchery.api.serializer.Serializer;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A running job. If it fails, {@link #get} throws {@link ExecutionException} whose cause is what the task threw, or a
 * {@link JobFailedException} if no task threw. Thread-safe.
 */
@NotSerializable("A job cannot be used inside a task. Get its result first, and capture that")
public final class Job<T> implements Future<T> {
    private final JobHandle handle;
    private final Serializer serializer;
    private final Session session;
    private final String name;
    private final ClassLoader loader;
    private final Answer<?, T> answer;
    private final Object lock = new Object();
    private boolean settled;
    private volatile @Nullable Runnable onSettled;
    private @Nullable T value;
    private @Nullable JobFailedException failure;

    Job(JobHandle handle, JobSpec spec, Session session, Answer<?, T> answer) {
        this.handle = handle;
        this.serializer = session.serializer(spec);
        this.session = session;
        this.name = spec.name();
        this.loader = requireNonNull(spec.classLoader());
        this.answer = answer;
    }

    /** The id that events and the console show. */
    public long id() {
        return handle.id();
    }

    /** Says what the job is doing, or what it waits for. */
    public String explain() {
        return handle.explain();
    }

    /** Kills the job's attempts, whatever the argument, and returns at once. */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return handle.cancel(true);
    }

    /** Kills the job's attempts and returns at once. Returns false if the job had ended. */
    public boolean cancel() {
        return cancel(true);
    }

    @Override
    public boolean isCancelled() {
        return handle.isCancelled();
    }

    /** Once this is true, the accumulators include the job's updates. */
    @Override
    public boolean isDone() {
        if (!handle.isDone()) {
            return false;
        }
        try {
            settle(handle.get());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | CancellationException e) {
            // A job with no answer has no updates either.
        }
        return true;
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        try {
            return valueOf(handle.get());
        } catch (ExecutionException | JobFailedException e) {
            throw JobErrors.forFuture(e);
        }
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        try {
            return valueOf(handle.get(timeout, unit));
        } catch (ExecutionException | JobFailedException e) {
            throw JobErrors.forFuture(e);
        }
    }

    /** A future that ends as the job does, on a thread that may block. Cancelling it cancels the job. */
    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the future that is returned.
    public CompletableFuture<T> toCompletableFuture() {
        CompletableFuture<T> future = new CompletableFuture<>();
        handle.toCompletableFuture().whenComplete((result, problem) -> {
            try {
                if (handle.isCancelled()) {
                    future.cancel(true);
                } else if (problem != null) {
                    future.completeExceptionally(JobErrors.forCompletableFuture(problem));
                } else {
                    future.complete(valueOf(result));
                }
            } catch (JobFailedException e) {
                future.completeExceptionally(requireNonNullElse(e.getCause(), e));
            }
        });
        future.whenComplete((ignored, problem) -> {
            if (future.isCancelled()) {
                cancel();
            }
        });
        return future;
    }

    /** A ref to the answer, to compute further values from. Cancelling it cancels the job, unless another ref waits for it. */
    public Ref<T> toRef() {
        return session.refs().of(this, name, loader);
    }

    /** Waits as a blocking action does: an interrupt cancels the job, and a failure is unchecked. */
    T await() {
        try {
            return valueOf(handle.get());
        } catch (ExecutionException e) {
            throw JobErrors.forAction(e);
        } catch (InterruptedException e) {
            cancel();
            Thread.currentThread().interrupt();
            throw new JobFailedException("job " + id() + " was cancelled: its caller was interrupted", e);
        }
    }

    /** The action runs on each thread that finds that the job has succeeded. */
    void whenSettled(Runnable action) {
        onSettled = action;
    }

    /** Counts the job's accumulator updates when it ends, even if nobody asks for its answer. */
    @SuppressWarnings("FutureReturnValueIgnored") // Failures are kept for whoever asks for the answer.
    void settleWhenDone() {
        handle.toCompletableFuture().thenAccept(this::settle);
    }

    @SuppressWarnings("NullAway") // An answer may be null.
    private T valueOf(JobResult result) {
        settle(result);
        if (failure != null) {
            throw failure;
        }
        return value;
    }

    /** Runs the driver's part of the job, once, on the first thread that needs it. */
    private void settle(JobResult result) {
        settleOnce(result);
        Runnable action = onSettled;
        if (action != null) {
            action.run();
        }
    }

    private void settleOnce(JobResult result) {
        synchronized (lock) {
            if (settled) {
                return;
            }
            try {
                T computed = answer.of(new Results<>(result.results(), serializer));
                session.accumulators().count(result.updates(), serializer);
                handle.acknowledgeUpdates();
                value = computed;
            } catch (JobFailedException e) {
                failure = e;
            } catch (Throwable e) {
                failure = failedOnDriver(id(), e);
            }
            // A caller that has no stack left even for the failure leaves the job to the next one.
            settled = true;
        }
    }

    static JobFailedException failedOnDriver(long id, Throwable cause) {
        String reason = cause instanceof DispatcheryException ? cause.getMessage() : cause.toString();
        return new JobFailedException("job " + id + " failed on the driver: " + reason, cause);
    }

    /** The driver's part of a job. */
    @FunctionalInterface
    interface Answer<R, T> {
        T of(Results<R> results) throws Exception;
    }
}
