package io.dispatchery.core.control;

import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.metrics.Metric;
import java.util.Map;

/** The summed metrics of a growing range. Its attempts are all tiny and differ only in their times, so little is hidden. */
@SuppressWarnings("EnumOrdinal") // The ordinals index the arrays of Measurements.
final class RangeMetrics {
    /** An attempt that runs for this long keeps its own figures. */
    private static final long TINY_NANOS = 100_000;

    private static final Metric[] COUNTS = {
        Metric.RECORDS_IN,
        Metric.RECORDS_OUT,
        Metric.BYTES_IN,
        Metric.BYTES_OUT,
        Metric.SPILLED_BYTES,
        Metric.PEAK_MEMORY_BYTES
    };

    private final long[] first;
    private final long[] sums;

    RangeMetrics(Measurements ofFirst) {
        first = ofFirst.toArray();
        sums = ofFirst.toArray();
    }

    /** Whether the attempt may be part of any range. */
    static boolean isTiny(Measurements attempt) {
        return attempt.get(Metric.RUN_NANOS) < TINY_NANOS && attempt.custom().isEmpty();
    }

    /** Adds a tiny attempt if its counts are those of the others, and returns whether they are. */
    boolean add(Measurements attempt) {
        long[] values = attempt.toArray();
        for (Metric count : COUNTS) {
            if (values[count.ordinal()] != first[count.ordinal()]) {
                return false;
            }
        }
        for (int i = 0; i < sums.length; i++) {
            sums[i] += values[i];
        }
        return true;
    }

    Measurements sums() {
        return Measurements.of(sums, Map.of());
    }
}
