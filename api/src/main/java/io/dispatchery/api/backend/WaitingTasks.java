package io.dispatchery.api.backend;

import io.dispatchery.api.job.Needs;
import org.jspecify.annotations.Nullable;

/** What a backend is told of tasks that wait for an executor. Immutable. */
public final class WaitingTasks {
    private final Needs needs;
    private final int together;

    private WaitingTasks(Needs needs, int together) {
        if (together < 1) {
            throw new IllegalArgumentException("at least one task starts at a time, not " + together);
        }
        this.needs = needs;
        this.together = together;
    }

    /** Tasks that each start on their own. */
    public static WaitingTasks of(Needs needs) {
        return new WaitingTasks(needs, 1);
    }

    public WaitingTasks withTogether(int count) {
        return new WaitingTasks(needs, count);
    }

    /** What each task needs. */
    public Needs needs() {
        return needs;
    }

    /** How many must start at once, on one executor or on several: the size of their gang, or else 1. */
    public int together() {
        return together;
    }

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof WaitingTasks other && together == other.together && needs.equals(other.needs);
    }

    @Override
    public int hashCode() {
        return 31 * needs.hashCode() + together;
    }

    @Override
    public String toString() {
        return together == 1 ? needs.toString() : together + " times " + needs;
    }
}
