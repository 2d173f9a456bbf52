package io.dispatchery.core.protocol;

import io.dispatchery.api.metrics.Measurements;
import org.jspecify.annotations.Nullable;

/**
 * The one final report of an attempt, or of several with consecutive ids that were returned, or that succeeded with a
 * result and nothing else.
 *
 * @param runNanos of all the attempts together
 * @param metrics the sums of all the attempts
 */
public record Outcome(long attemptId, int count, Ending ending, long runNanos, Measurements metrics) {
    public Outcome(long attemptId, Ending ending, long runNanos, Measurements metrics) {
        this(attemptId, 1, ending, runNanos, metrics);
    }

    /** The result of a single attempt, if it succeeded and has nothing else to report but metrics. */
    public byte @Nullable [] bareResult() {
        return ending instanceof Ending.Succeeded success
                        && success.hasResults()
                        && !success.wroteBlock()
                        && success.updates().isEmpty()
                ? success.results()[0]
                : null;
    }

    @SuppressWarnings("ReferenceEquality") // Attempts that nobody listens to share one object.
    public boolean isMeasured() {
        return metrics != Measurements.NONE;
    }

    /** The outcome of attempts that never ran. */
    public static Outcome unstarted(long attemptId, int count, Ending ending) {
        return new Outcome(attemptId, count, ending, 0, Measurements.NONE);
    }
}
