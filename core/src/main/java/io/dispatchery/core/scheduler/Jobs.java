package io.dispatchery.core.scheduler;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.ResultLimit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The jobs that have not ended: their start, their end, and planning them again when outputs are lost. */
final class Jobs {
    private final StageGraph graph;
    private final Planner planner;
    private final JobQueue queue;
    private final Events events;
    private final int recomputations;
    private final long resultLimit;
    private final Map<Long, JobState> active = new LinkedHashMap<>();
    private final List<StageState> progressed = new ArrayList<>();
    private final Deque<Success> succeeded = new ArrayDeque<>();
    private boolean planIsStale;

    Jobs(StageGraph graph, Planner planner, JobQueue queue, Events events, Setup setup) {
        this.graph = graph;
        this.planner = planner;
        this.queue = queue;
        this.events = events;
        this.recomputations = setup.settings().get(SchedulerSettings.RECOMPUTATIONS);
        this.resultLimit = setup.resultLimit();
    }

    Collection<JobState> all() {
        return active.values();
    }

    @Nullable
    JobState find(long id) {
        return active.get(id);
    }

    void start(JobState job) {
        active.put(job.id, job);
        planner.plan(job);
        events.jobStarted(job);
        progressed(job.last);
        // Starting a gang over takes outputs away from the jobs that were planned before.
        for (StageState stage : job.stages) {
            planIsStale |= stage.isGang() && stage.demands.size() > 1;
        }
    }

    /** Outputs or attempts have gone in a way that changes what is needed. */
    void invalidatePlan() {
        planIsStale = true;
    }

    /** The stage has a new winner, so jobs may be complete. */
    void progressed(StageState stage) {
        if (!stage.touched) {
            stage.touched = true;
            progressed.add(stage);
        }
    }

    void lose(StageState stage, int partition, String reason) {
        ExecutorData holder = stage.ledger.holder(partition);
        if (holder != null) {
            if (!stage.demands.isEmpty()) {
                Loss loss = stage.ledger.losses.computeIfAbsent(partition, p -> new Loss());
                loss.happened(holder, reason, stage.ledger.isShared());
            }
            graph.removeBlock(stage, partition);
            planIsStale = true;
        }
    }

    /** Brings the plan up to date with this turn's events, and ends the jobs that are over. */
    void settle() {
        if (planIsStale) {
            for (StageState stage : graph.all()) {
                dropOutputsOfDeparted(stage);
            }
            planner.replan(active.values());
            planIsStale = false;
            for (StageState stage : List.copyOf(graph.all())) {
                enforceRecomputationBudget(stage);
            }
        }
        for (StageState stage : progressed) {
            stage.touched = false;
            if (stage.neededCount == 0 || stage.demands.size() > 1 || stage.ledger.resultBytes() > resultLimit) {
                for (JobState job : new ArrayList<>(stage.demands.keySet())) {
                    endIfOver(job, stage);
                }
            }
        }
        progressed.clear();
    }

    private void dropOutputsOfDeparted(StageState stage) {
        Ledger ledger = stage.ledger;
        if (!ledger.isShared()) {
            ledger.heldBy(holder -> holder.departed).forEach(partition -> {
                ExecutorData holder = requireNonNull(ledger.holder(partition));
                lose(stage, partition, holder.departureReason);
            });
            ledger.involved.removeIf(executor -> executor.departed);
        }
    }

    private void enforceRecomputationBudget(StageState stage) {
        for (Map.Entry<Integer, Loss> entry : List.copyOf(stage.ledger.losses.entrySet())) {
            Loss loss = entry.getValue();
            if (loss.charged() > recomputations && stage.needed.get(entry.getKey())) {
                failThoseNeeding(
                        stage,
                        entry.getKey(),
                        "the output of task " + entry.getKey() + " of " + stage.spec + " was lost " + loss.charged()
                                + " times (see the setting task.recomputations); the last time: " + loss.reason(),
                        null);
            }
        }
    }

    private void endIfOver(JobState job, StageState stage) {
        if (stage.ledger.resultBytes() > resultLimit) {
            fail(job, ResultLimit.exceeded(stage.ledger.resultBytes(), resultLimit), null);
        } else if (job.last == stage && job.isComplete()) {
            succeed(job);
        }
    }

    private void succeed(JobState job) {
        List<byte[]> results = job.last.ledger.results(job.spec.partitions());
        Collection<StageState> lineage = StageGraph.lineage(job.last);
        end(job);
        List<JobResult.StageUpdates> updates = new ArrayList<>();
        for (StageState stage : lineage) {
            if (stage.ledger.hasUpdates() || stage.editions > 0) {
                updates.add(new JobResult.StageUpdates(
                        stage.id, stage.spec, graph.isLive(stage), stage.editions++, stage.ledger.updates()));
            }
        }
        events.jobEnded(job, JobStatus.SUCCEEDED, "", "");
        succeeded.add(new Success(job.observer, new JobResult(results, updates)));
    }

    /** Tells of this turn's successes. Waking their callers takes a while, so the executors get their work first. */
    void announce() {
        for (Success next = succeeded.poll(); next != null; next = succeeded.poll()) {
            next.observer.succeeded(next.result);
        }
    }

    private record Success(JobObserver observer, JobResult result) {}

    /** Later jobs get a fresh budget for the partition. */
    void failThoseNeeding(StageState stage, int partition, String reason, Ending.@Nullable Failed failure) {
        for (JobState job : stage.jobsThatNeed(partition)) {
            fail(job, reason, failure);
        }
        stage.troubles.remove(partition);
        stage.ledger.losses.remove(partition);
    }

    void fail(JobState job, String reason, Ending.@Nullable Failed failure) {
        if (!job.ended) {
            end(job);
            events.jobEnded(job, JobStatus.FAILED, reason, failure == null ? "" : failure.stackTrace());
            job.observer.failed(reason, failure);
        }
    }

    void failAll(String reason) {
        for (JobState job : List.copyOf(active.values())) {
            fail(job, reason, null);
        }
    }

    void cancel(JobState job) {
        end(job);
        events.jobEnded(job, JobStatus.CANCELLED, "cancelled", "");
        job.observer.cancelled();
    }

    private void end(JobState job) {
        job.ended = true;
        active.remove(job.id);
        queue.remove(job);
        planner.withdraw(job);
        for (StageState stage : job.stages) {
            graph.collect(stage);
        }
        job.stages.clear();
        job.ready.clear();
    }
}
