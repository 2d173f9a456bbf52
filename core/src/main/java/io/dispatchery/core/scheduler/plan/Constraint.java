package io.dispatchery.core.scheduler.plan;

import io.dispatchery.core.scheduler.cluster.ExecutorState;
import java.util.Set;

/**
 * Where one attempt may run, beyond what its stage needs.
 *
 * @param avoided the executors to keep away from: where the task has failed, or where the original of a twin runs
 * @param twin whether it is a speculative twin, which runs elsewhere or not at all
 * @param isolationNanos for how long it may keep other work off an executor, if it is suspected of killing them
 * @param outlivedIsolation whether it is a suspect whose last executor lived for as long as it ran alone there
 */
public record Constraint(Set<ExecutorState> avoided, boolean twin, long isolationNanos, boolean outlivedIsolation) {
    public static final Constraint NONE = new Constraint(Set.of(), false, 0, false);

    public Constraint avoidingNone() {
        return new Constraint(Set.of(), twin, isolationNanos, outlivedIsolation);
    }

    public boolean isNone() {
        return !twin && isolationNanos == 0 && avoided.isEmpty();
    }
}
