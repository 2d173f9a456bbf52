package io.dispatchery.console.model;

import io.dispatchery.api.metrics.Metric;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The attempts that hold a slot at one moment. An executor queues some beyond its slots, and no event marks a start,
 * so those that its last heartbeat named come first, and then the oldest.
 */
@SuppressWarnings("EnumOrdinal") // Arrays by ordinal keep the work for each attempt small.
final class Running {
    private final Map<Long, List<Attempt>> byStage = new HashMap<>();
    private final Map<String, Integer> busySlots = new HashMap<>();

    Running(Application application, long now) {
        application.sweep();
        Map<String, List<Launch>> byExecutor = new HashMap<>();
        for (StageState stage : application.allStages()) {
            for (Launch launch : stage.launches()) {
                byExecutor
                        .computeIfAbsent(launch.info().executorId(), id -> new ArrayList<>())
                        .add(launch);
            }
        }
        byExecutor.forEach((id, launches) -> {
            ExecutorState executor = application.executor(id);
            if (executor != null && executor.active()) {
                fillSlots(application, executor, launches, now);
            }
        });
    }

    /** The longest-running first. */
    List<Attempt> of(StageState stage) {
        return byStage.getOrDefault(stage.id, List.of()).stream()
                .sorted(Comparator.comparingLong(attempt -> attempt.start))
                .toList();
    }

    int on(ExecutorState executor) {
        return executor.active() ? busySlots.getOrDefault(executor.id, 0) : 0;
    }

    private void fillSlots(Application application, ExecutorState executor, List<Launch> launches, long now) {
        launches.sort(Comparator.comparing(
                        (Launch launch) -> executor.reported(launch.info().id()) == null)
                .thenComparingLong(launch -> launch.info().id()));
        int busy = 0;
        for (Launch launch : launches) {
            int cores = Objects.requireNonNull(application.stage(launch.info().stageId())).cores;
            // An attempt that waits for its subtasks has given up its slot, so a heartbeat may name more than fit.
            if (cores <= executor.cores - busy
                    || executor.reported(launch.info().id()) != null) {
                busy = Math.min(executor.cores, busy + cores);
                byStage.computeIfAbsent(launch.info().stageId(), id -> new ArrayList<>())
                        .add(soFar(executor, launch, now));
            }
        }
        busySlots.put(executor.id, busy);
    }

    private static Attempt soFar(ExecutorState executor, Launch launch, long now) {
        long[] reported = executor.reported(launch.info().id());
        long[] metrics = reported == null ? new long[Metrics.COUNT] : reported.clone();
        int run = Metric.RUN_NANOS.ordinal();
        long start = Math.min(now, Math.max(launch.time(), executor.lastHeard - metrics[run] / 1000));
        metrics[run] = (now - start) * 1000;
        return new Attempt(launch, executor.id, null, "", start, now, metrics);
    }
}
