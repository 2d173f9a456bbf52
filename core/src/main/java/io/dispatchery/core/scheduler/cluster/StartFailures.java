package io.dispatchery.core.scheduler.cluster;

import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.Setup;
import io.dispatchery.core.settings.SchedulerSettings;
import java.util.concurrent.TimeUnit;

/**
 * The executors of one profile that have not come, and the pause before the next is asked for. Those that failed have a budget in
 * number. The host's refusals may pass, so they have one in time.
 */
final class StartFailures {
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long FIRST_REFUSAL_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int MOST_DOUBLINGS = 9;

    /** After a refusal one executor is asked for, and the others only if that is not refused within this time. */
    private static final long PROBE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** A job sees at least this many tries before it fails for want of an executor. */
    private static final int TRIES_PER_TIMEOUT = 4;

    private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(26);

    private final Clock clock;
    private final int budget;
    private final long refusalTimeout;
    private final long longestPause;
    private int count;
    private String last = "";
    private long nextStartAt;

    /** How many pauses have followed refusals, and how long those before the latest were in all. */
    private int refusals;

    private long waited;
    private long refusalPause;
    private long refusedUntil;
    private String lastRefusal = "";
    private boolean probeIsDue;

    StartFailures(Clock clock, Setup setup) {
        this.clock = clock;
        this.budget = setup.settings().get(SchedulerSettings.START_FAILURES);
        this.refusalTimeout = setup.nanos(SchedulerSettings.REFUSAL_TIMEOUT);
        long share = setup.nanos(SchedulerSettings.PLACEMENT_TIMEOUT) / TRIES_PER_TIMEOUT;
        this.longestPause = Math.max(FIRST_PAUSE_NANOS, Math.min(share, LONGEST_PAUSE_NANOS));
    }

    void failed(String reason) {
        count++;
        last = reason;
        nextStartAt = clock.now() + doubled(FIRST_PAUSE_NANOS, count);
    }

    /** The host has refused an executor, or taken it back before it registered. Those of one pause count as one. */
    void refused(String reason) {
        lastRefusal = reason;
        if (clock.now() >= refusedUntil) {
            waited += refusalPause;
            refusalPause = doubled(FIRST_REFUSAL_PAUSE_NANOS, refusals++);
            refusalPause = waited < refusalTimeout ? Math.min(refusalPause, refusalTimeout - waited) : refusalPause;
            refusedUntil = clock.now() + refusalPause;
            nextStartAt = refusedUntil;
            probeIsDue = true;
        }
    }

    private long doubled(long nanos, int times) {
        return Math.min(longestPause, nanos << Math.min(times, MOST_DOUBLINGS));
    }

    /** An executor is being asked for. */
    void asked() {
        if (probeIsDue) {
            probeIsDue = false;
            nextStartAt = clock.now() + Math.min(longestPause, PROBE_NANOS);
        }
    }

    void reset() {
        count = 0;
        nextStartAt = 0;
        refusals = 0;
        waited = 0;
        refusalPause = 0;
        refusedUntil = 0;
        probeIsDue = false;
    }

    boolean isPauseOver() {
        return clock.now() >= nextStartAt;
    }

    boolean hasRefusals() {
        return refusals > 0;
    }

    boolean areTooMany() {
        return count >= budget || areRefusalsLasting();
    }

    private boolean areRefusalsLasting() {
        return hasRefusals() && waited >= refusalTimeout;
    }

    /** The text is empty if there are none. */
    String describe() {
        if (areRefusalsLasting()) {
            return "the host gave no executor for " + Clock.describe(refusalTimeout)
                    + " (see the setting executor.refusal.timeout); the last reason: " + lastRefusal;
        }
        if (count > 0) {
            return (count == 1
                            ? "an executor failed to start: "
                            : count + " executors in a row failed to start; the last: ")
                    + last;
        }
        return hasRefusals() ? "the host gives no executor for now, and will be asked again: " + lastRefusal : "";
    }
}
