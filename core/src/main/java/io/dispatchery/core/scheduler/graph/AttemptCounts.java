package io.dispatchery.core.scheduler.graph;

import java.util.Arrays;

/** How many attempts each partition of a stage has had. */
public final class AttemptCounts {
    private static final int[] NONE = {};

    private final int partitions;
    private int[] counts = NONE;
    private int launchedBelow;

    AttemptCounts(int partitions) {
        this.partitions = partitions;
    }

    public int of(int partition) {
        return partition < counts.length ? counts[partition] : 0;
    }

    /** The first partition after {@code from} whose count differs from that one's, or else {@code to}. */
    public int endOfSame(int from, int to) {
        if (from >= launchedBelow) {
            return to;
        }
        int count = of(from);
        int end = from + 1;
        while (end < to && of(end) == count) {
            end++;
        }
        return end;
    }

    /** Sets the count of each of these partitions. */
    public void set(int from, int to, int count) {
        if (counts.length < to) {
            counts = Arrays.copyOf(counts, Math.min(partitions, 2 * to));
        }
        Arrays.fill(counts, from, to, count);
        launchedBelow = Math.max(launchedBelow, to);
    }
}
