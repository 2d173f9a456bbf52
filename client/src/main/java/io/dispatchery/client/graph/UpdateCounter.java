package io.dispatchery.client.graph;

import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.serializer.Serializer;
import java.util.List;

/** Adds a job's updates to the cluster's accumulators, which runs their users' functions. */
@FunctionalInterface
public interface UpdateCounter {
    void count(List<JobResult.StageUpdates> updates, Serializer serializer) throws Exception;
}
