package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.serializer.NotSerializable;
import io.dispatchery.api.serializer.Serializer;
import java.time.Duration;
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
    /** How long {@code cancel(false)} waits for an executor that does not answer. */
    private static final Duration RECALL_PATIENCE = Duration.ofSeconds(1);

    private final SettlingHandle handle;
    private final Session session;
    private final String name;
    private final ClassLoader loader;
    private final Answering<T> answering;
    private volatile @Nullable Runnable onTaken;

    Job(JobHandle handle, JobSpec spec, Session session, Answer<?, T> answer) {
        this.answering = new Answering<>(answer, session.serializer(spec), session.accumulators());
        this.handle = new SettlingHandle(handle, answering);
        this.session = session;
        this.name = spec.name();
        this.loader = requireNonNull(spec.classLoader());
    }

    /** The id that events and the console show. */
    public long id() {
        return handle.id();
    }

    /** Says what the job is doing, or what it waits for. */
    public String explain() {
        return handle.explain();
    }

    /**
     * Starts and retries no more of the job's tasks. With {@code true}, kills those that run and returns at once. With {@code
     * false}, lets them finish and drops their results; if a task is on its way to an executor, this waits up to a second to
     * hear that it was stopped or had started.
     */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        boolean cancelled = handle.cancel(mayInterruptIfRunning);
        if (cancelled && !mayInterruptIfRunning) {
            var unused = handle.mayHaveStarted(RECALL_PATIENCE);
        }
        return cancelled;
    }

    /** As {@code cancel(true)}, but it also kills the tasks that an earlier {@code cancel(false)} let run. */
    public boolean cancel() {
        boolean cancelled = handle.cancel(true);
        if (!cancelled) {
            handle.kill();
        }
        return cancelled;
    }

    @Override
    public boolean isCancelled() {
        return handle.isCancelled();
    }

    /** Once this is true, the accumulators include the job's updates. */
    @Override
    public boolean isDone() {
        return handle.isDone();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        try {
            handle.get();
            return take();
        } catch (ExecutionException e) {
            throw JobErrors.forFuture(e);
        }
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        try {
            handle.get(timeout, unit);
            return take();
        } catch (ExecutionException e) {
            throw JobErrors.forFuture(e);
        }
    }

    /** A future that ends as the job does, on a thread that may block. Cancelling it cancels the job. */
    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the future that is returned.
    public CompletableFuture<T> toCompletableFuture() {
        CompletableFuture<T> future = new CompletableFuture<>();
        handle.toCompletableFuture().whenComplete((result, problem) -> {
            if (handle.isCancelled()) {
                future.cancel(true);
            } else if (problem != null) {
                future.completeExceptionally(JobErrors.forCompletableFuture(problem));
            } else {
                future.complete(take());
            }
        });
        future.whenComplete((ignored, problem) -> {
            if (future.isCancelled()) {
                cancel(true);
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
            handle.get();
            return take();
        } catch (ExecutionException e) {
            throw JobErrors.forAction(e);
        } catch (InterruptedException e) {
            cancel();
            Thread.currentThread().interrupt();
            throw new JobFailedException("job " + id() + " was cancelled: its caller was interrupted", e);
        }
    }

    SettlingHandle handle() {
        return handle;
    }

    /** The action runs on each thread that takes the answer. */
    void whenTaken(Runnable action) {
        onTaken = action;
    }

    @SuppressWarnings("NullAway") // An answer may be null.
    private T take() {
        Runnable action = onTaken;
        if (action != null) {
            action.run();
        }
        return answering.value;
    }

    /** Makes the answer, and counts the accumulator updates. The handle's lock guards it. */
    private static final class Answering<T> implements SettlingHandle.Settlement {
        private final Answer<?, T> answer;
        private final Serializer serializer;
        private final Accumulators accumulators;
        private @Nullable T value;

        Answering(Answer<?, T> answer, Serializer serializer, Accumulators accumulators) {
            this.answer = answer;
            this.serializer = serializer;
            this.accumulators = accumulators;
        }

        @Override
        public boolean settle(JobResult result) throws Exception {
            value = answer.of(new Results<>(result.results(), serializer));
            accumulators.count(result.updates(), serializer);
            return true;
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
