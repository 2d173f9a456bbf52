package io.dispatchery.api.job;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a job's tasks are tried. Start from {@link #DEFAULTS}.
 *
 * @param tries how many failures of one task fail the job; if null, the setting {@code task.failures}
 * @param backoff the wait before a task's second try. It doubles with each further try, up to 64 times itself.
 * @param attemptTimeout how long one attempt may run, if there is a limit. Its wait for a slot does not count.
 */
public record RetryOptions(
        @Nullable Integer tries, Duration backoff, @Nullable Duration attemptTimeout) {
    /** As many tries as the setting allows, no back-off, and no time limit. */
    public static final RetryOptions DEFAULTS = new RetryOptions(null, Duration.ZERO, null);

    public RetryOptions {
        if (tries != null && tries < 1) {
            throw new IllegalArgumentException("a task needs 1 or more tries, not " + tries);
        }
        if (backoff.isNegative()) {
            throw new IllegalArgumentException("a back-off cannot be negative, as " + backoff + " is");
        }
        if (attemptTimeout != null && (attemptTimeout.isNegative() || attemptTimeout.isZero())) {
            throw new IllegalArgumentException("an attempt's timeout must be above zero, not " + attemptTimeout);
        }
    }

    public RetryOptions withTries(int count) {
        return new RetryOptions(count, backoff, attemptTimeout);
    }

    public RetryOptions withBackoff(Duration first) {
        return new RetryOptions(tries, first, attemptTimeout);
    }

    public RetryOptions withAttemptTimeout(Duration limit) {
        return new RetryOptions(tries, backoff, requireNonNull(limit));
    }
}
