package io.dispatchery.client.plan;

import io.dispatchery.api.job.Stage;

/**
 * What is known of a dataset's size before it runs, from which a shuffle takes its default number of partitions. A
 * shuffle starts afresh from its own count, and a union adds only bytes, so a loop cannot make that number grow without
 * end.
 *
 * @param widest the most partitions that one of the sources or shuffles in the dataset has
 * @param bytes an estimate for the sources that have not been shuffled since; zero if there is none
 */
public record Size(int widest, long bytes) {
    /** A partition of fewer bytes is not worth a task. */
    public static final long SMALLEST_PARTITION = 256 << 10;

    /** Data is cut so that a partition has about this many bytes at most. */
    public static final long LARGEST_PARTITION = 32 << 20;

    /** Partitions spill, so beyond this many for each slot they would only add tasks. */
    private static final int MOST_PER_SLOT = 4;

    Size plus(Size other) {
        long sum = bytes + other.bytes;
        return new Size(Math.max(widest, other.widest), sum < 0 ? Long.MAX_VALUE : sum);
    }

    /** How many partitions a shuffle of this data should have, if it has {@code partitions} now. */
    int partitionsFor(int partitions, int slots) {
        long toFillSlots = Math.min(slots, Math.max(partitions, bytes / SMALLEST_PARTITION));
        long toStaySmall = Math.min(Math.max(partitions, (long) MOST_PER_SLOT * slots), bytes / LARGEST_PARTITION);
        long count = Math.max(Math.max(1, widest), Math.max(toFillSlots, toStaySmall));
        return (int) Math.min(Stage.MAX_PARTITIONS, count);
    }
}
