package io.dispatchery.core.scheduler.cluster;

import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.Setup;
import io.dispatchery.core.settings.SchedulerSettings;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The executors of one profile that have failed to start in a row, and the pause before the next is asked for. */
final class StartFailures {
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int MOST_DOUBLINGS = 9;

    /** A job sees at least this many tries before it fails for want of an executor. */
    private static final int TRIES_PER_TIMEOUT = 4;

    private final Clock clock;
    private final int budget;
    private final long longestPause;
    private int count;
    private String last = "";
    private long nextStartAt;

    StartFailures(Clock clock, Setup setup) {
        this.clock = clock;
        this.budget = setup.settings().get(SchedulerSettings.START_FAILURES);
        this.longestPause =
                Math.max(FIRST_PAUSE_NANOS, setup.nanos(SchedulerSettings.PLACEMENT_TIMEOUT) / TRIES_PER_TIMEOUT);
    }

    /** With no reason the end was nobody's fault, and costs only a pause. */
    void add(@Nullable String reason) {
        if (reason != null) {
            count++;
            last = reason;
        }
        nextStartAt = clock.now() + Math.min(longestPause, FIRST_PAUSE_NANOS << Math.min(count, MOST_DOUBLINGS));
    }

    void reset() {
        count = 0;
        nextStartAt = 0;
    }

    boolean isPauseOver() {
        return clock.now() >= nextStartAt;
    }

    boolean areTooMany() {
        return count >= budget;
    }

    /** The text is empty if there are none. */
    String describe() {
        return count == 0 ? "" : count + " executors in a row failed to start; the last: " + last;
    }
}
