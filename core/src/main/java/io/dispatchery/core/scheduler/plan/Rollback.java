package io.dispatchery.core.scheduler.plan;

import io.dispatchery.core.scheduler.graph.StageGraph;
import io.dispatchery.core.scheduler.graph.StageState;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Forgets everything that was derived from an output which a recomputation has replaced with a different one. */
final class Rollback {
    private final StageGraph graph;
    private final WorkTable works;
    private final Planner planner;

    Rollback(StageGraph graph, WorkTable works, Planner planner) {
        this.graph = graph;
        this.works = works;
        this.planner = planner;
    }

    /** {@link Planner#replan} must follow. */
    void from(StageState stage, List<Integer> partitions) {
        NavigableMap<StageState, NavigableSet<Integer>> changed = new TreeMap<>();
        changed.put(stage, new TreeSet<>(partitions));
        for (var next = changed.pollFirstEntry(); next != null; next = changed.pollFirstEntry()) {
            for (StageState.Edge edge : next.getKey().consumers()) {
                StageState consumer = edge.consumer();
                if (!edge.isOneToOne() || consumer.isGang()) {
                    forget(consumer, 0, consumer.partitions(), changed);
                } else {
                    for (int partition : next.getValue()) {
                        forget(consumer, edge.offset() + partition, edge.offset() + partition + 1, changed);
                    }
                }
            }
        }
    }

    private void forget(StageState stage, int from, int to, Map<StageState, NavigableSet<Integer>> changed) {
        StageWork work = works.find(stage);
        if (work != null && work.partitions().running() > 0) {
            planner.restart(work, from, to);
        }
        for (int partition = from; partition < Math.min(to, stage.ledger().wonBelow()); partition++) {
            if (stage.ledger().isWon(partition)) {
                planner.removeOutput(stage, partition);
                graph.forget(stage, partition);
                changed.computeIfAbsent(stage, absent -> new TreeSet<>()).add(partition);
            }
        }
    }
}
