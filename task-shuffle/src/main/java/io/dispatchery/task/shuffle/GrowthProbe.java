package io.dispatchery.task.shuffle;

import io.dispatchery.task.shuffle.spill.Footprint;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether the results of an aggregation keep the values that are added to them, as lists and most sets do. It measures
 * a result before and after some of the updates, at a bounded cost for each record. The same records give the same answer.
 */
final class GrowthProbe {
    private static final int LEAST_GAP = 16;
    private static final int KEPT_OF_LAST_32 = 24;

    private final Footprint footprint;

    /** One bit for each of the last probes, which is set if the result grew by half of the value or more. */
    private int kept;

    private long due;
    private long expected;

    GrowthProbe(Footprint footprint) {
        this.footprint = footprint;
    }

    /** Whether to probe the next update, when the table has taken this many records. */
    boolean isDue(long folded) {
        return folded >= due;
    }

    void before(@Nullable Object result, @Nullable Object value) {
        expected = footprint.of(result) + Math.max(1, footprint.of(value) / 2);
    }

    void after(@Nullable Object result, long folded) {
        kept = kept << 1 | (footprint.of(result) >= expected ? 1 : 0);
        due = folded + Math.max(LEAST_GAP + footprint.steps(), folded / 64);
    }

    boolean resultsKeepValues() {
        return Integer.bitCount(kept) >= KEPT_OF_LAST_32;
    }

    /** Starts over, for a new table. */
    void reset() {
        kept = 0;
        due = 0;
    }
}
