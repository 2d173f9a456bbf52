package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Jobs that follow one another, and the driver's work after the last, as one handle. It has the id of its latest job.
 * Thread-safe.
 */
final class JobSequence extends CompositeJob {
    private final Session session;
    private final Steps steps;

    /** Whoever sets this decides how the sequence ends. */
    private final AtomicBoolean ending = new AtomicBoolean();

    private volatile @Nullable JobHandle latest;

    /** Whether running tasks are left to finish, so that the cleaning up must wait for them. */
    private volatile boolean gentle;

    /** The driver's part. Its methods are called one at a time, on threads that may block. */
    interface Steps {
        /** The job that follows one that has succeeded, or null if that was the last. */
        default @Nullable JobSpec after(JobResult result) throws Exception {
            return null;
        }

        /** Takes the last job's result. The sequence can no longer be cancelled, and succeeds once this returns. */
        void finish(JobResult result) throws Exception;

        /** Cleans up after a failure, also of {@link #finish}, or after a cancellation. */
        void abort() throws Exception;
    }

    private JobSequence(Session session, Steps steps) {
        this.session = session;
        this.steps = steps;
    }

    /** If this throws, no step is called. */
    static JobHandle start(Session session, JobSpec first, Steps steps) {
        JobSequence sequence = new JobSequence(session, steps);
        sequence.submit(first);
        return sequence;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the future of the whole sequence.
    private void submit(JobSpec job) {
        JobHandle handle = session.launch(job);
        latest = handle;
        if (ending.get()) {
            handle.cancel(!gentle);
        }
        handle.toCompletableFuture().whenComplete((result, problem) -> {
            if (problem == null) {
                goOn(result);
            } else if (gentle) {
                handle.whenStopped().thenRun(() -> fail(problem));
            } else {
                fail(problem);
            }
        });
    }

    private void goOn(JobResult result) {
        try {
            JobSpec next = steps.after(result);
            if (next != null) {
                submit(next);
            } else if (ending.compareAndSet(false, true)) {
                steps.finish(result);
                outcome.complete(result);
            } else {
                fail(new CancellationException());
            }
        } catch (Throwable e) {
            fail(Job.failedOnDriver(id(), e));
        }
    }

    private void fail(Throwable problem) {
        ending.set(true);
        try {
            steps.abort();
        } catch (Throwable also) {
            problem.addSuppressed(also);
        }
        outcome.completeExceptionally(problem);
    }

    private JobHandle latest() {
        return requireNonNull(latest);
    }

    @Override
    public long id() {
        return latest().id();
    }

    @Override
    public String explain() {
        return latest().explain();
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        if (!ending.compareAndSet(false, true)) {
            return false;
        }
        gentle = !mayInterruptIfRunning;
        outcome.cancel(true);
        latest().cancel(mayInterruptIfRunning);
        return true;
    }

    @Override
    public void kill() {
        cancel(true);
        latest().kill();
    }

    /** The last job reports the updates of all, since none before it was acknowledged. */
    @Override
    public void acknowledgeUpdates() {
        latest().acknowledgeUpdates();
    }
}
