package io.dispatchery.core.driver;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.AttemptTimeoutException;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.scheduler.environment.JobObserver;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A job as its submitter sees it. The loop only wakes those who wait; decoding and callbacks happen elsewhere. */
final class SubmittedJob implements JobHandle, JobObserver {
    private final long id;
    private final String name;
    private final SchedulerShell scheduler;
    private final Serializer serializer;
    private final Callbacks callbacks;
    private final @Nullable Consumer<@Nullable JobResult> onEnd;

    /** Never handed out, so nothing but waking and handing off depends on it. */
    private final CompletableFuture<End> end = new CompletableFuture<>();

    /** As {@link #end}. The first is false if the job has stopped and none of its attempts started. */
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();

    private final CompletableFuture<Void> stopped = new CompletableFuture<>();

    /** Only the loop touches this. */
    private @Nullable Runnable onOver;

    private record End(@Nullable JobResult result, @Nullable JobFailure failure) {
        static final End CANCELLED = new End(null, null);

        boolean isCancelled() {
            return result == null && failure == null;
        }
    }

    SubmittedJob(
            long id,
            String name,
            SchedulerShell scheduler,
            Serializer serializer,
            Callbacks callbacks,
            @Nullable Consumer<@Nullable JobResult> onEnd) {
        this.onEnd = onEnd;
        this.id = id;
        this.name = name;
        this.scheduler = scheduler;
        this.serializer = serializer;
        this.callbacks = callbacks;
    }

    /** Has the action run once, on the loop, when the job has stopped. To be called on the loop. */
    void whenOver(Runnable action) {
        onOver = action;
    }

    private void finish(End how) {
        end.complete(how);
        if (onEnd != null) {
            scheduler.execute(new Notice(onEnd, end.join().result));
        }
    }

    /** No lambda, since one that captures is slow to make until the optimizing compiler has come to it. */
    private record Notice(
            Consumer<@Nullable JobResult> onEnd, @Nullable JobResult result) implements Runnable {
        @Override
        public void run() {
            onEnd.accept(result);
        }
    }

    @Override
    public void succeeded(JobResult result) {
        scheduler.jobEnded(null);
        finish(new End(result, null));
    }

    @Override
    public void failed(JobFailure failure) {
        scheduler.jobEnded(failure.reason());
        finish(new End(null, failure));
    }

    @Override
    public void cancelled() {
        finish(End.CANCELLED);
    }

    @Override
    public void started() {
        started.complete(true);
    }

    @Override
    public void stopped() {
        Runnable action = onOver;
        onOver = null;
        if (action != null) {
            action.run();
        }
        started.complete(false);
        stopped.complete(null);
    }

    @Override
    public long id() {
        return id;
    }

    @Override
    public String explain() {
        End known = end.getNow(null);
        if (known == null) {
            return scheduler.explain(id);
        }
        return known.failure != null
                ? "failed: " + known.failure.reason()
                : known.result != null ? "succeeded" : "cancelled";
    }

    @Override
    public void acknowledgeUpdates() {
        JobResult result = end.getNow(End.CANCELLED).result;
        if (result != null && !result.updates().isEmpty()) {
            scheduler.post("acknowledgement of job", id, state -> state.acknowledge(result.updates()));
        }
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        boolean first = end.complete(End.CANCELLED);
        if (first) {
            scheduler.post(
                    "cancellation of job",
                    id,
                    mayInterruptIfRunning ? state -> state.cancel(id) : state -> state.cancelGently(id));
        }
        return first;
    }

    @Override
    public void kill() {
        if (!cancel(true) && !stopped.isDone()) {
            scheduler.post("kill of job", id, state -> state.cancel(id));
        }
    }

    @Override
    public CompletableFuture<Void> whenStopped() {
        return stopped.isDone() ? stopped.copy() : stopped.thenRunAsync(() -> {}, callbacks.forCaller());
    }

    @Override
    public boolean mayHaveStarted(Duration patience) {
        try {
            return requireNonNull(Uninterruptibles.getUninterruptibly(started, patience));
        } catch (ExecutionException | TimeoutException e) {
            return true;
        }
    }

    @Override
    public boolean isCancelled() {
        return end.isDone() && end.join().isCancelled();
    }

    @Override
    public boolean isDone() {
        return end.isDone();
    }

    @Override
    public JobResult get() throws InterruptedException, ExecutionException {
        return report(end.get());
    }

    @Override
    public JobResult get(long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return report(end.get(timeout, unit));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches the result.
    public CompletableFuture<JobResult> toCompletableFuture() {
        CompletableFuture<JobResult> future = new CompletableFuture<>();
        end.thenAcceptAsync(
                known -> {
                    if (known.result != null) {
                        future.complete(known.result);
                    } else if (known.isCancelled()) {
                        future.cancel(false);
                    } else {
                        future.completeExceptionally(failure(known));
                    }
                },
                callbacks.forCaller());
        future.whenComplete((result, failure) -> {
            if (future.isCancelled()) {
                cancel(true);
            }
        });
        return future;
    }

    private JobResult report(End known) throws ExecutionException {
        if (known.result != null) {
            return known.result;
        }
        if (known.isCancelled()) {
            throw new CancellationException("job \"" + name + "\" was cancelled");
        }
        throw new ExecutionException(failure(known));
    }

    private JobFailedException failure(End known) {
        JobFailure failure = requireNonNull(known.failure);
        String message = failure.isPermanent() ? failure.reason() : "job \"" + name + "\" failed: " + failure.reason();
        Ending.Failed thrown = failure.thrown();
        if (thrown != null && !thrown.lastLines().isEmpty()) {
            message += "\nThe last lines that the attempt printed:\n    " + String.join("\n    ", thrown.lastLines());
        }
        Throwable cause =
                thrown != null ? decode(thrown) : failure.timedOut() ? new AttemptTimeoutException(message) : null;
        JobFailedException exception = new JobFailedException(message, cause);
        Ending.Failed first = failure.thrownFirst();
        if (first != null) {
            exception.addSuppressed(decode(first));
        }
        return exception;
    }

    /** The task's exception, or else its text. */
    private Throwable decode(Ending.Failed task) {
        DispatcheryException standIn = new DispatcheryException(task.stackTrace());
        try {
            if (task.exception().length > 0 && serializer.deserialize(task.exception()) instanceof Throwable thrown) {
                return thrown;
            }
        } catch (RuntimeException | Error e) {
            standIn.addSuppressed(e);
        }
        return standIn;
    }
}
