package io.dispatchery.api.policy;

import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.plugin.PluginContext;
import java.util.Map;

/**
 * Orders the jobs that wait for slots. It runs on the scheduler's loop.
 *
 * <ol>
 *   <li>Each method is quick, does not block, and depends on its argument alone.
 *   <li>Of the jobs with the highest priority, those whose group has the lowest rank go first, and of those the job with
 *       the lowest rank gets the next slot. Among equals, the one submitted first does.
 *   <li>If a method throws, the job that it was called for fails and the others go on.
 * </ol>
 */
@FunctionalInterface
public interface SchedulingPolicy {
    double rank(Share job);

    /** By default, groups share the slots in proportion to their weights. */
    default double rankGroup(GroupShare group) {
        return group.fairRank();
    }

    /**
     * What a group of jobs has now.
     *
     * @param attempts how many attempts of its jobs are on executors
     * @param lastLaunch how many launches the driver had made with the group's last one, or zero
     */
    record GroupShare(String name, double weight, int attempts, long lastLaunch) {
        /** Ranks the group as {@link Share#fairRank} ranks a job. */
        public double fairRank() {
            return SchedulingPolicy.fairRank(attempts, weight, lastLaunch);
        }
    }

    /**
     * What a job has now.
     *
     * @param attempts how many of its attempts are on executors
     * @param lastLaunch how many launches the driver had made with the job's last one, or zero
     */
    record Share(
            long jobId, String name, double weight, int attempts, long lastLaunch, Map<String, String> properties) {
        /** Its attempts for its weight. Of those that have none, the one that has had none for longest goes first. */
        public double fairRank() {
            return SchedulingPolicy.fairRank(attempts, weight, lastLaunch);
        }
    }

    private static double fairRank(int attempts, double weight, long lastLaunch) {
        return attempts > 0 ? attempts / weight : -1.0 / (1 + lastLaunch);
    }

    /** Chosen by the setting {@code policy}. */
    interface Provider extends Plugin {
        SchedulingPolicy create(PluginContext context);
    }
}
