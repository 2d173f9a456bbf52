package io.dispatchery.client.plan;

import org.jspecify.annotations.Nullable;

/** Which step of an attempt threw last, and at which record. The exception itself is never changed or wrapped. */
public final class Blame {
    private static final int MOST_CAUSES = 16;

    /** A function may pull its records on a thread of its own. */
    private volatile @Nullable Thrown last;

    /** @param step null if the failure says where it happened itself */
    private record Thrown(Throwable failure, @Nullable String step, int partition, Position.@Nullable Mark mark) {}

    Blame() {}

    void set(Throwable failure, @Nullable String step, int partition, Position.@Nullable Mark mark) {
        last = new Thrown(failure, step, partition, mark);
    }

    /** Whether a step is known to have thrown this, or one of its causes. */
    @SuppressWarnings("ReferenceEquality") // An equal exception may come from another step.
    boolean explains(Throwable failure) {
        Thrown known = last;
        Throwable next = failure;
        for (int i = 0; known != null && next != null && i < MOST_CAUSES; i++, next = next.getCause()) {
            if (next == known.failure) {
                return true;
            }
        }
        return false;
    }

    /** The step and the record, in words. It may read a file to count its lines. */
    @Nullable
    String describe() {
        Thrown known = last;
        if (known == null || known.step == null) {
            return null;
        }
        return "in " + known.step + ", "
                + (known.mark == null ? "in partition " + known.partition : known.mark.describe());
    }
}
