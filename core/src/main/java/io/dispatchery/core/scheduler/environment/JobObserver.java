package io.dispatchery.core.scheduler.environment;

import io.dispatchery.api.job.JobResult;

/** Hears the end of one job, once, and then that it has stopped. No method blocks. */
public interface JobObserver {
    void succeeded(JobResult result);

    void failed(JobFailure failure);

    void cancelled();

    /** An attempt that was launched for the job may have started. This can come late, and more than once, but not after {@link #stopped}. */
    default void started() {}

    /** The job has ended, and no executor holds an attempt that was launched for it. */
    default void stopped() {}
}
