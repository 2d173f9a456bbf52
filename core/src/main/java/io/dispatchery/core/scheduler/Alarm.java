package io.dispatchery.core.scheduler;

import java.util.concurrent.TimeUnit;

/** A turn a moment from now, for what should wait a little but not for a whole tick. */
final class Alarm {
    private static final long DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(3);

    private final Effects effects;
    private boolean set;
    private long count;

    Alarm(Effects effects) {
        this.effects = effects;
    }

    /** Does nothing if it is set already, so it may go off at once. */
    void set() {
        if (!set) {
            set = true;
            effects.setAlarm(DELAY_NANOS);
        }
    }

    void wentOff() {
        set = false;
        count++;
    }

    /** How often it has gone off. */
    long count() {
        return count;
    }
}
