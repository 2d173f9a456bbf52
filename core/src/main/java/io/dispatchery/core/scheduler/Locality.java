package io.dispatchery.core.scheduler;

import io.dispatchery.api.job.Stage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which pending partitions suit an executor. A preference never makes a slot wait. */
final class Locality {
    private Locality() {}

    /** The executor that holds the partition's one-to-one input, if any does. */
    static @Nullable ExecutorData preferred(StageState stage, int partition) {
        for (int i = 0; i < stage.inputs.size(); i++) {
            Stage.Input edge = stage.spec.inputs().get(i);
            int producer = partition - edge.offset();
            if (edge.oneToOne() && producer >= 0 && producer < edge.stage().partitions()) {
                return stage.inputs.get(i).ledger.holder(producer);
            }
        }
        return null;
    }

    /** A pending partition whose input the executor holds, or else the first. The stage must have one pending. */
    static int nextFor(StageState stage, ExecutorData executor) {
        Deque<Integer> own = stage.hasPreferences ? byHolder(stage).get(executor) : null;
        while (own != null && !own.isEmpty()) {
            if (stage.pending.get(own.element())) {
                return own.element();
            }
            own.remove();
        }
        return stage.nextPending();
    }

    /** How many partitions from {@code first} on can go in one launch. */
    static int runLength(StageState stage, int first, int most) {
        if (first >= stage.launchedBelow && !stage.hasPreferences) {
            return Math.max(1, stage.pending.get(first, first + most).nextClearBit(0));
        }
        ExecutorData holder = preferred(stage, first);
        int end = first + 1;
        while (end - first < most
                && stage.pending.get(end)
                && stage.launches[end] == stage.launches[first]
                && preferred(stage, end) == holder) {
            end++;
        }
        return end - first;
    }

    private static Map<ExecutorData, Deque<Integer>> byHolder(StageState stage) {
        if (stage.local == null) {
            Map<ExecutorData, Deque<Integer>> local = new HashMap<>();
            for (int p = stage.nextPending(); p >= 0; p = stage.pending.nextSetBit(p + 1)) {
                ExecutorData holder = preferred(stage, p);
                if (holder != null) {
                    local.computeIfAbsent(holder, executor -> new ArrayDeque<>())
                            .add(p);
                }
            }
            stage.local = local;
        }
        return stage.local;
    }
}
