package io.dispatchery.core.scheduler;

import io.dispatchery.api.job.Stage;

/**
 * How long the attempts of earlier stages took, so that a short stage is known to be one before its first report.
 * Stages count as alike if their kind, size and payload's length agree. That is only a guess, which {@link Recalls}
 * puts right.
 */
final class Precedents {
    private static final int ENTRIES = 1 << 10;

    private final int[] signatures = new int[ENTRIES];
    private final long[] latest = new long[ENTRIES];
    private final long[] guesses = new long[ENTRIES];

    /** Zero if there was no stage like it. */
    long guess(Stage stage) {
        int signature = signature(stage);
        int entry = signature & (ENTRIES - 1);
        return signatures[entry] == signature ? guesses[entry] : 0;
    }

    /** The lesser of the last two counts, since a single slow stage has often just met a pause. */
    void record(Stage stage, long meanNanos) {
        int signature = signature(stage);
        int entry = signature & (ENTRIES - 1);
        guesses[entry] = signatures[entry] == signature ? Math.min(latest[entry], meanNanos) : meanNanos;
        signatures[entry] = signature;
        latest[entry] = meanNanos;
    }

    private static int signature(Stage stage) {
        return (stage.kind().hashCode() * 8191 + stage.partitions()) * 8191 + stage.payload().length;
    }
}
