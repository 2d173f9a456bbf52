package io.dispatchery.core.protocol;

import io.dispatchery.api.metrics.Measurements;

/**
 * The one final report of an attempt, or of several with consecutive ids that were returned, or that succeeded with a
 * result and nothing else.
 *
 * @param runNanos of all the attempts together
 */
public record Outcome(long attemptId, int count, Ending ending, long runNanos, Measurements metrics) {
    public Outcome(long attemptId, Ending ending, long runNanos, Measurements metrics) {
        this(attemptId, 1, ending, runNanos, metrics);
    }

    /** The outcome of attempts that never ran. */
    public static Outcome unstarted(long attemptId, int count, Ending ending) {
        return new Outcome(attemptId, count, ending, 0, Measurements.NONE);
    }
}
