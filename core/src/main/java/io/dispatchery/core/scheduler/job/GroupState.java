package io.dispatchery.core.scheduler.job;

import io.dispatchery.api.job.JobGroup;
import io.dispatchery.api.policy.SchedulingPolicy;

/** The jobs of one {@link JobGroup}, while it has a job or an attempt. */
public final class GroupState {
    private JobGroup spec;
    private int jobs;
    private int attempts;
    private long lastLaunch;

    GroupState(JobGroup spec) {
        this.spec = spec;
    }

    public String name() {
        return spec.name();
    }

    /** What the group has now, as the policy sees it. */
    public SchedulingPolicy.GroupShare share() {
        return new SchedulingPolicy.GroupShare(spec.name(), spec.weight(), attempts, lastLaunch);
    }

    void addJob(JobGroup latest) {
        spec = latest;
        jobs++;
    }

    void removeJob() {
        jobs--;
    }

    void addAttempts(int count) {
        attempts += count;
    }

    void launched(long number) {
        lastLaunch = number;
    }

    boolean isEmpty() {
        return jobs == 0 && attempts == 0;
    }
}
