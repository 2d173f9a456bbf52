package io.dispatchery.client;

import io.dispatchery.api.job.JobSpec;

/** A planned job, and how the driver makes its answer from the records of type {@code R} that the partitions send. */
record Action<R, T>(Session session, JobSpec job, Job.Answer<R, T> answer) {
    T run() {
        return session.run(job, answer);
    }

    Job<T> start() {
        return session.start(job, answer);
    }
}
