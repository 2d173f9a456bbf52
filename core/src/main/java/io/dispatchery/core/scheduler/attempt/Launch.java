package io.dispatchery.core.scheduler.attempt;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.job.Job;

/**
 * An order to run consecutive partitions, which read the same inputs and have had equally many attempts.
 *
 * @param job the job on whose behalf they run
 * @param expectedNanos how much of the executor's queue each is taken to fill
 * @param isolated whether the executor is given nothing else for a while
 */
public record Launch(
        Job job,
        StageState stage,
        ExecutorState executor,
        int firstPartition,
        int count,
        AttemptInfo.Purpose purpose,
        long expectedNanos,
        boolean isolated) {}
