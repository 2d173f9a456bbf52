package io.dispatchery.core.scheduler.environment;

import io.dispatchery.api.job.JobResult;

/** Hears the end of one job, once. No method blocks. */
public interface JobObserver {
    void succeeded(JobResult result);

    void failed(JobFailure failure);

    void cancelled();
}
