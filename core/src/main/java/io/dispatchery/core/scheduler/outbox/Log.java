package io.dispatchery.core.scheduler.outbox;

import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.Effects;
import java.util.concurrent.TimeUnit;

/** Tells the operator of lost executors and retries, at a bounded rate. A flood of retries hides no warning. */
public final class Log {
    private static final int MAX_LINES = 100;
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Effects effects;
    private final Clock clock;
    private final Level warnings = new Level(true);
    private final Level information = new Level(false);

    public Log(Effects effects, Clock clock) {
        this.effects = effects;
        this.clock = clock;
    }

    public void warn(String line) {
        warnings.add(line);
    }

    public void inform(String line) {
        information.add(line);
    }

    private final class Level {
        private final boolean warns;

        /** The lines of this period, written or not. */
        private long lines;

        Level(boolean warns) {
            this.warns = warns;
        }

        void add(String line) {
            if (lines == 0) {
                clock.after(PERIOD_NANOS, this::endPeriod);
            }
            if (++lines <= MAX_LINES) {
                write(line);
            }
        }

        private void endPeriod() {
            if (lines > MAX_LINES) {
                write((lines - MAX_LINES) + " more lines like these were left out in " + Clock.describe(PERIOD_NANOS)
                        + "; a listener hears of each");
            }
            lines = 0;
        }

        private void write(String line) {
            if (warns) {
                effects.warn(line);
            } else {
                effects.inform(line);
            }
        }
    }
}
