package io.dispatchery.core.scheduler.job;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.policy.SchedulingPolicy;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.JobObserver;
import io.dispatchery.core.scheduler.graph.StageState;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A submitted job. */
public final class Job {
    private final long id;
    private final JobSpec spec;
    private final StageState last;
    private final GroupState group;
    private final JobObserver observer;
    private final long submittedAt;
    private int attempts;
    private long lastLaunch;
    private boolean ended;
    private Clock.@Nullable Timer deadline;
    private @Nullable Map<StageState, Map<Integer, TaskHistory>> histories;
    private String waitingReason = "";

    Job(long id, JobSpec spec, StageState last, GroupState group, JobObserver observer, long submittedAt) {
        this.id = id;
        this.spec = spec;
        this.last = last;
        this.group = group;
        this.observer = observer;
        this.submittedAt = submittedAt;
    }

    public long id() {
        return id;
    }

    public JobSpec spec() {
        return spec;
    }

    public StageState last() {
        return last;
    }

    /** How many partitions of its last stage it waits for, from the first. A gang is wanted whole or not at all. */
    public int wantedPartitions() {
        return last.isGang() && spec.partitions() > 0 ? last.partitions() : spec.partitions();
    }

    public GroupState group() {
        return group;
    }

    public long submittedAt() {
        return submittedAt;
    }

    /** How many of its attempts are on executors. */
    public int attempts() {
        return attempts;
    }

    /** What the job has now, as the policy sees it. */
    public SchedulingPolicy.Share share() {
        return new SchedulingPolicy.Share(id, spec.name(), spec.weight(), attempts, lastLaunch, spec.properties());
    }

    public boolean hasEnded() {
        return ended;
    }

    /** The timer is cancelled when the job ends. */
    public void setDeadline(Clock.Timer timer) {
        deadline = timer;
    }

    /** What has gone wrong with this task while it ran for this job. Each job starts with fresh budgets. */
    public TaskHistory history(StageState stage, int partition) {
        if (histories == null) {
            histories = new HashMap<>();
        }
        return histories
                .computeIfAbsent(stage, absent -> new HashMap<>())
                .computeIfAbsent(partition, absent -> new TaskHistory());
    }

    /** The histories of the stage's tasks that have one, by partition. */
    public Map<Integer, TaskHistory> histories(StageState stage) {
        return histories == null ? Map.of() : histories.getOrDefault(stage, Map.of());
    }

    /** Notes what the job waits for, or nothing. Returns whether that is news. */
    public boolean waitsFor(String reason) {
        boolean news = !reason.equals(waitingReason);
        waitingReason = reason;
        return news;
    }

    JobObserver observer() {
        return observer;
    }

    void addAttempts(int count) {
        attempts += count;
    }

    void launched(long number) {
        lastLaunch = number;
        group.launched(number);
    }

    void end() {
        ended = true;
        histories = null;
        if (deadline != null) {
            deadline.cancel();
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    /** Jobs that are submitted together are run together, and so lie together in large tables. */
    @Override
    public int hashCode() {
        return (int) id;
    }
}
