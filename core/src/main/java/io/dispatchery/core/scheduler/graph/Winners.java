package io.dispatchery.core.scheduler.graph;

import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.scheduler.cluster.ExecutorState;

/**
 * Attempts that succeeded at consecutive partitions. If there are several, they wrote no block and updated no accumulator.
 *
 * @param attemptId the id of the first
 * @param firstResult where their results begin among those of the success
 */
public record Winners(
        int from, int to, long attemptId, ExecutorState executor, Ending.Succeeded success, int firstResult) {}
