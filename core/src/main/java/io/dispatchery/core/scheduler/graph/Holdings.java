package io.dispatchery.core.scheduler.graph;

import static java.util.Objects.requireNonNull;

import io.dispatchery.core.scheduler.cluster.ExecutorState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which blocks each executor holds, so that losing an executor or freeing a stage visits only what it concerns. */
final class Holdings {
    /** The partitions whose blocks an executor was ever given. The ledger says which of them it still has. */
    private final Map<ExecutorState, Map<StageState, List<Integer>>> byExecutor = new HashMap<>();

    private final Map<StageState, Set<ExecutorState>> byStage = new HashMap<>();

    void add(ExecutorState holder, StageState stage, int partition) {
        Map<StageState, List<Integer>> stages = byExecutor.computeIfAbsent(holder, absent -> new LinkedHashMap<>());
        List<Integer> partitions = stages.get(stage);
        if (partitions == null) {
            partitions = new ArrayList<>();
            stages.put(stage, partitions);
            byStage.computeIfAbsent(stage, absent -> new LinkedHashSet<>()).add(holder);
        }
        partitions.add(partition);
    }

    /** The stages of which the executor may hold blocks. */
    List<StageState> stagesOf(ExecutorState holder) {
        return List.copyOf(byExecutor.getOrDefault(holder, Map.of()).keySet());
    }

    List<Integer> partitionsOf(ExecutorState holder, StageState stage) {
        return byExecutor.getOrDefault(holder, Map.of()).getOrDefault(stage, List.of()).stream()
                .filter(partition -> stage.ledger().holder(partition) == holder)
                .distinct()
                .toList();
    }

    /** The executors that may hold blocks of the stage. */
    Set<ExecutorState> holdersOf(StageState stage) {
        return byStage.getOrDefault(stage, Set.of());
    }

    void remove(StageState stage) {
        Set<ExecutorState> holders = byStage.remove(stage);
        if (holders != null) {
            for (ExecutorState holder : holders) {
                Map<StageState, List<Integer>> stages = requireNonNull(byExecutor.get(holder));
                stages.remove(stage);
                if (stages.isEmpty()) {
                    byExecutor.remove(holder);
                }
            }
        }
    }

    /** Forgets an executor that holds nothing any more. */
    void remove(ExecutorState holder) {
        stagesOf(holder).forEach(stage -> requireNonNull(byStage.get(stage)).remove(holder));
        byExecutor.remove(holder);
    }
}
