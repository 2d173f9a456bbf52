package io.dispatchery.core.scheduler.plan;

import static com.google.common.base.Preconditions.checkState;

import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.job.JobTable;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Works the plan out again from nothing but the jobs and the ledgers, and compares. Slow, so for tests. */
public final class Invariants {
    private Invariants() {}

    /** Throws {@link IllegalStateException} if the plan is not what the jobs and the ledgers imply. */
    public static void check(JobTable table, WorkTable works, Planner planner, Attempts attempts) {
        NavigableMap<StageState, BitSet> wanted = new TreeMap<>();
        for (Job job : table.all()) {
            checkState(!job.last().ledger().hasFirst(job.wantedPartitions()), "job %s should have ended", job.id());
            wanted.computeIfAbsent(job.last(), absent -> new BitSet()).set(0, job.wantedPartitions());
        }
        int stages = 0;
        for (var next = wanted.pollLastEntry(); next != null; next = wanted.pollLastEntry(), stages++) {
            StageState stage = next.getKey();
            BitSet needed = new BitSet();
            next.getValue().stream().filter(p -> !stage.ledger().isPresent(p)).forEach(needed::set);
            check(works.get(stage), needed, attempts);
            for (StageState.Edge edge : needed.isEmpty() ? List.<StageState.Edge>of() : stage.inputs()) {
                BitSet read = wanted.computeIfAbsent(edge.producer(), absent -> new BitSet());
                if (edge.isBarrier()) {
                    read.set(0, edge.producer().partitions());
                } else {
                    read.or(needed.get(edge.offset(), edge.end()));
                }
            }
        }
        checkState(stages == works.all().size(), "a stage is planned for nobody");
        checkState(
                planner.neededPartitions()
                        == works.all().stream()
                                .mapToLong(work -> work.partitions().needed())
                                .sum(),
                "the needed partitions are miscounted");
    }

    private static void check(StageWork work, BitSet needed, Attempts attempts) {
        StageState stage = work.stage();
        Partitions partitions = work.partitions();
        partitions.checkInvariants();
        for (int p = 0; p < Math.max(needed.length(), partitions.capacity()); p++) {
            checkState(partitions.isNeeded(p) == needed.get(p), "task %s of %s is lost or surplus", p, stage);
            checkState(partitions.isRunning(p) == attempts.hasLive(stage, p), "task %s of %s runs unseen", p, stage);
        }
        if (stage.isGang() && partitions.running() > 0) {
            int accounted = partitions.running() + stage.ledger().presentCount();
            checkState(accounted == stage.partitions(), "a member of %s neither runs nor has succeeded", stage);
        }
        if (work.isActive()) {
            checkState(!work.owner().hasEnded(), "%s runs for a job that has ended", stage);
            boolean complete = stage.inputs().stream()
                    .allMatch(edge ->
                            !edge.isBarrier() || edge.producer().ledger().isComplete());
            checkState(work.isPastBarriers() == complete, "%s miscounts its barriers", stage);
        }
    }
}
