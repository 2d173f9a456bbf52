package io.dispatchery.core.scheduler.placement;

import io.dispatchery.core.scheduler.cluster.Membership;
import io.dispatchery.core.scheduler.graph.StageState;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says why a stage that is pinned to one executor can never run. */
final class Pins {
    private static final int MAX_REASONS = 1_000;

    private final Membership members;

    /** The executors that have left, and whose backend has yet to say why. */
    private final Set<String> unexplained = new HashSet<>();

    /** Why the latest executors left, the oldest first. */
    private final Map<String, String> reasons = new LinkedHashMap<>();

    Pins(Membership members) {
        this.members = members;
    }

    void departed(String executorId) {
        unexplained.add(executorId);
    }

    void explained(String executorId, String reason) {
        unexplained.remove(executorId);
        reasons.put(executorId, reason);
        if (reasons.size() > MAX_REASONS) {
            reasons.remove(reasons.keySet().iterator().next());
        }
    }

    /** Returns null if the stage is not pinned, its executor is there, or the reason is yet to come. */
    @Nullable
    String refusal(StageState stage) {
        String id = stage.spec().needs().executorId();
        if (id == null || members.find(id) != null || unexplained.contains(id)) {
            return null;
        }
        return stage + " can run only on executor " + id + ", which "
                + (reasons.containsKey(id) ? "left: " + reasons.get(id) : "is not in the cluster");
    }
}
