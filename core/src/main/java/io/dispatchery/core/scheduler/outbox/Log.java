package io.dispatchery.core.scheduler.outbox;

import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.Effects;
import java.util.concurrent.TimeUnit;

/** Tells the operator of lost executors and retries, at a bounded rate. */
public final class Log {
    private static final int MAX_LINES = 100;
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Effects effects;
    private final Clock clock;

    /** The lines of this period, written or not. */
    private long lines;

    public Log(Effects effects, Clock clock) {
        this.effects = effects;
        this.clock = clock;
    }

    public void warn(String line) {
        if (lines == 0) {
            clock.after(PERIOD_NANOS, this::endPeriod);
        }
        if (++lines <= MAX_LINES) {
            effects.warn(line);
        }
    }

    private void endPeriod() {
        if (lines > MAX_LINES) {
            effects.warn((lines - MAX_LINES) + " more lines about retries and losses were left out in "
                    + Clock.describe(PERIOD_NANOS) + "; a listener hears of each");
        }
        lines = 0;
    }
}
