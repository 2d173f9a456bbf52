package io.dispatchery.api.job;

import io.dispatchery.api.serializer.NotSerializable;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/**
 * A submitted job. {@link #get} throws {@link java.util.concurrent.ExecutionException} with a {@link JobFailedException} as
 * its cause.
 *
 * <p>{@link #cancel} returns at once, and nothing more is started or retried for the job. {@code cancel(true)} kills its
 * attempts. {@code cancel(false)} lets those that have started finish, unless they are a gang's, and drops their results.
 */
@NotSerializable("A job cannot be used inside a task. Get its result first, and capture that")
public interface JobHandle extends Future<JobResult> {
    long id();

    /** Says what the job is doing, or what it waits for. */
    String explain();

    /** Completes on a thread that may block. Cancelling it cancels the job. */
    CompletableFuture<JobResult> toCompletableFuture();

    /**
     * Says that the {@linkplain JobResult#updates updates} of this job, which has succeeded, have been counted. Later jobs
     * then leave out the stages whose updates have not changed, so a long lineage costs them nothing.
     */
    default void acknowledgeUpdates() {}

    /** As {@code cancel(true)}, but it also kills the attempts that an earlier {@code cancel(false)} let run. */
    default void kill() {
        cancel(true);
    }

    /**
     * Completes once the job is done and no executor of the cluster holds an attempt that was launched for it. It completes on a
     * thread that may block, and never exceptionally.
     */
    default CompletableFuture<Void> whenStopped() {
        return toCompletableFuture().handle((result, problem) -> null);
    }

    /**
     * Whether a task of this job, which {@code cancel(false)} has cancelled, may have started. If not, none ever will. This
     * waits, whatever the thread's interrupts, for the executors that were sent a task, and is true if one is silent for so long.
     */
    default boolean mayHaveStarted(Duration patience) {
        return true;
    }
}
