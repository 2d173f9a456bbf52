package io.dispatchery.core.scheduler.job;

import static java.util.Objects.requireNonNull;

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
    private final Job root;
    private final int depth;
    private int attempts;

    /** The attempts of this job and of those nested in it that have not given up their cores. Only a root counts them. */
    private int activeAttempts;

    /** How many jobs that have not ended have this one as their root, other than itself. */
    private int nestedJobs;

    private long lastLaunch;
    private boolean ended;
    private Clock.@Nullable Timer deadline;
    private @Nullable Map<StageState, Map<Integer, TaskHistory>> histories;
    private String waitingReason = "";

    Job(
            long id,
            JobSpec spec,
            StageState last,
            GroupState group,
            JobObserver observer,
            long submittedAt,
            @Nullable Job parent) {
        this.id = id;
        this.spec = spec;
        this.last = last;
        this.group = group;
        this.observer = observer;
        this.submittedAt = submittedAt;
        boolean nested = parent != null
                && parent.group == group
                && parent.spec.priority() == spec.priority()
                && parent.spec.weight() == spec.weight();
        this.root = nested ? requireNonNull(parent).root : this;
        this.depth = nested ? requireNonNull(parent).depth + 1 : 0;
        root.nestedJobs += nested ? 1 : 0;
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

    /** The job in whose turns this one runs: itself, unless it is nested in its {@linkplain JobSpec#withParent parent}. */
    public Job root() {
        return root;
    }

    /** How many parents lead from it to its root. */
    public int depth() {
        return depth;
    }

    boolean hasNestedJobs() {
        return nestedJobs > 0;
    }

    /** Whether this root or a job that is nested in it has yet to end. */
    public boolean takesTurns() {
        return !ended || nestedJobs > 0;
    }

    /**
     * What this root has now, as the policy sees it. While it has nested jobs it does not go to the back of the line, just as a
     * task that did their work itself would keep its slot. Otherwise every job in the line would start, and wait on a thread.
     */
    public SchedulingPolicy.Share share() {
        return new SchedulingPolicy.Share(
                id, spec.name(), spec.weight(), activeAttempts, nestedJobs > 0 ? 0 : lastLaunch, spec.properties());
    }

    public boolean hasEnded() {
        return ended;
    }

    /** The timer is cancelled when the job has stopped. */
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

    /** One of its attempts may have started. */
    public void started() {
        observer.started();
    }

    JobObserver observer() {
        return observer;
    }

    void addAttempts(int count) {
        attempts += count;
    }

    void addActiveAttempts(int count) {
        root.activeAttempts += count;
        group.addAttempts(count);
    }

    void launched(long number) {
        root.lastLaunch = number;
        group.launched(number);
    }

    void end() {
        ended = true;
        root.nestedJobs -= depth > 0 ? 1 : 0;
        histories = null;
    }

    /** The job has ended, and so have its attempts. */
    void stop() {
        if (deadline != null) {
            deadline.cancel();
        }
        observer.stopped();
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
