package io.dispatchery.core.control;

import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.core.protocol.Outcome;
import java.util.Arrays;
import java.util.Map;

/** The summed metrics of a growing range. Its attempts are all tiny and differ only in their times, so little is hidden. */
@SuppressWarnings("EnumOrdinal") // The ordinals index the arrays of Measurements.
final class RangeMetrics {
    /** An attempt that runs for this long keeps its own figures. */
    private static final long TINY_NANOS = 100_000;

    private static final int QUEUE = Metric.QUEUE_NANOS.ordinal();
    private static final int RUN = Metric.RUN_NANOS.ordinal();
    private static final int CPU = Metric.CPU_NANOS.ordinal();

    /** The metrics that all its attempts have, with zero for the times in which they may differ. */
    private final long[] each;

    private int count;
    private long queueNanos;
    private long runNanos;
    private long cpuNanos;

    RangeMetrics(Measurements first) {
        each = first.toArray();
        each[QUEUE] = each[RUN] = each[CPU] = 0;
        add(first);
    }

    /** Whether the attempt may be part of any range. */
    static boolean isTiny(Outcome attempt) {
        return attempt.runNanos() < TINY_NANOS && attempt.metrics().custom().isEmpty();
    }

    /** Adds a tiny attempt if it is like the others, and returns whether it is. */
    boolean add(Measurements attempt) {
        long[] values = attempt.toArray();
        long queue = values[QUEUE];
        long run = values[RUN];
        long cpu = values[CPU];
        values[QUEUE] = values[RUN] = values[CPU] = 0;
        if (!Arrays.equals(values, each)) {
            return false;
        }
        count++;
        queueNanos += queue;
        runNanos += run;
        cpuNanos += cpu;
        return true;
    }

    Measurements sums() {
        long[] sums = new long[each.length];
        for (int i = 0; i < sums.length; i++) {
            sums[i] = each[i] * count;
        }
        sums[QUEUE] = queueNanos;
        sums[RUN] = runNanos;
        sums[CPU] = cpuNanos;
        return Measurements.of(sums, Map.of());
    }
}
