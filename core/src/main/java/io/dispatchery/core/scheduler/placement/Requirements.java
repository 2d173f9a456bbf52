package io.dispatchery.core.scheduler.placement;

import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.plan.Constraint;
import org.jspecify.annotations.Nullable;

/**
 * All that decides where an attempt can run. If one attempt finds no room, no other with the same requirements does.
 *
 * @param gangSize how many attempts must start together, or zero if each starts on its own
 */
record Requirements(String kind, Needs needs, int gangSize, Constraint constraint) {
    static Requirements of(StageState stage, Constraint constraint) {
        Stage spec = stage.spec();
        return new Requirements(spec.kind(), spec.needs(), stage.isGang() ? spec.partitions() : 0, constraint);
    }

    // Every job comes through these two, and those that a record generates are slow until they have been compiled.

    @Override
    @SuppressWarnings("ReferenceEquality") // Nearly all stages share these objects.
    public boolean equals(@Nullable Object object) {
        return object instanceof Requirements other
                && kind.equals(other.kind)
                && gangSize == other.gangSize
                && (needs == other.needs || needs.equals(other.needs))
                && (constraint == other.constraint || constraint.equals(other.constraint));
    }

    @Override
    public int hashCode() {
        int hash = 31 * (31 * kind.hashCode() + gangSize) + needs.cores();
        if (!needs.resources().isEmpty() || !needs.labels().isEmpty()) {
            hash = 31 * hash + needs.hashCode();
        }
        return constraint.isNone() ? hash : 31 * hash + constraint.hashCode();
    }
}
