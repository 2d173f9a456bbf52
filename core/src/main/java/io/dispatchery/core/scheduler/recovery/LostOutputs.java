package io.dispatchery.core.scheduler.recovery;

import static java.util.Objects.requireNonNull;

import io.dispatchery.core.block.LostInput;
import io.dispatchery.core.scheduler.attempt.Attempt;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.cluster.Health;
import io.dispatchery.core.scheduler.graph.Output;
import io.dispatchery.core.scheduler.graph.StageGraph;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.job.TaskHistory;
import io.dispatchery.core.scheduler.outbox.Log;
import io.dispatchery.core.scheduler.plan.Planner;
import io.dispatchery.core.scheduler.plan.StageWork;
import io.dispatchery.core.scheduler.plan.WorkTable;
import java.util.ArrayList;
import java.util.List;

/** Takes lost outputs out of the ledger, and charges those that have to be computed again. */
public final class LostOutputs {
    private final StageGraph graph;
    private final WorkTable works;
    private final Planner planner;
    private final Attempts attempts;
    private final Retries retries;
    private final Log log;

    /** An output that a job needs again, with the history that its loss goes into. */
    record Needed(Output output, TaskHistory history) {}

    public LostOutputs(
            StageGraph graph, WorkTable works, Planner planner, Attempts attempts, Retries retries, Log log) {
        this.graph = graph;
        this.works = works;
        this.planner = planner;
        this.attempts = attempts;
        this.retries = retries;
        this.log = log;
    }

    /** An attempt could not read an input. That is news only if the ledger still has the same block in the same place. */
    public void unreadable(Attempt reader, LostInput lost) {
        StageState producer = reader.stage().inputs().stream()
                .map(StageState.Edge::producer)
                .filter(stage -> stage.id() == lost.stageId())
                .findAny()
                .orElse(null);
        if (producer == null || !producer.ledger().isCurrent(lost, reader.id())) {
            return;
        }
        ExecutorState holder = requireNonNull(producer.ledger().holder(lost.partition()));
        List<Integer> partitions =
                lost.holderUnreachable() ? graph.heldBy(holder, producer) : damaged(producer, holder, lost);
        log.warn(partitions.size() + " of the outputs of " + producer + " on " + holder + " are computed again: "
                + lost.reason());
        List<Needed> needed = lose(partitions.stream()
                .map(partition -> new Output(producer, partition))
                .toList());
        if (lost.holderUnreachable()) {
            charge(needed, holder, lost.reason());
        } else {
            needed.forEach(output -> output.history.addDamagedOutput());
            checkBudgets(needed, lost.reason());
        }
    }

    /**
     * One bad block may be chance, and a second is its disk's fault. Readers find them one at a time, so the holder's
     * other old blocks are given up with the second.
     */
    private List<Integer> damaged(StageState producer, ExecutorState holder, LostInput lost) {
        Health health = holder.health();
        if (!health.doubts(lost.attemptId())) {
            health.foundDamage(attempts.nextId());
            return List.of(lost.partition());
        }
        return graph.heldBy(holder, producer).stream()
                .filter(partition ->
                        health.doubts(producer.ledger().block(partition).attemptId()))
                .toList();
    }

    /** Returns the outputs that are needed again. */
    List<Needed> lose(List<Output> outputs) {
        planner.lose(outputs);
        List<Needed> needed = new ArrayList<>();
        for (Output output : outputs) {
            StageWork work = works.findNeeding(output.stage(), output.partition());
            if (work != null) {
                needed.add(new Needed(output, work.owner().history(output.stage(), output.partition())));
            }
        }
        return needed;
    }

    /** Charges outputs that were lost with their holder. */
    void charge(List<Needed> outputs, ExecutorState holder, String reason) {
        outputs.forEach(lost -> lost.history.addLostOutput(holder));
        checkBudgets(outputs, reason);
    }

    void checkBudgets(List<Needed> outputs, String reason) {
        for (Needed lost : outputs) {
            retries.checkLosses(lost.output.stage(), lost.output.partition(), reason);
        }
    }
}
