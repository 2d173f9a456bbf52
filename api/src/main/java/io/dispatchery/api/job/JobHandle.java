package io.dispatchery.api.job;

import io.dispatchery.api.serializer.NotSerializable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/**
 * A submitted job. {@link #cancel} kills its attempts and returns at once. {@link #get} throws {@link
 * java.util.concurrent.ExecutionException} with a {@link JobFailedException} as its cause.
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
}
