package io.dispatchery.core.control;

import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message.StatusUpdate;
import io.dispatchery.core.protocol.Outcome;
import java.util.concurrent.TimeUnit;

/**
 * Decides when outcomes go to the driver. An executor with a free slot reports at once. A busy one holds successes back
 * while its queue needs no refill: until the next tick if their stage cannot end anyway, and else for a moment, if they
 * took less time than a message does.
 */
final class Reports {
    static final long NO_STAGE = -1;

    private static final long MOST_HELD_OF_ONE_STAGE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long MOST_HELD_NANOS = TimeUnit.MICROSECONDS.toNanos(100);
    private static final long MOMENT_NANOS = TimeUnit.MILLISECONDS.toNanos(3);
    private static final int NEVER = -1;

    private final ExecutorEffects effects;
    private final OutcomeBatch batch = new OutcomeBatch();

    /** The stage of all the outcomes, if they have one. */
    private long stageId = NO_STAGE;

    private long runNanos;
    private int refillAt = NEVER;
    private boolean due;
    private boolean alarmIsSet;

    Reports(ExecutorEffects effects) {
        this.effects = effects;
    }

    /** How many attempts have ended and are yet to be reported. */
    int attempts() {
        return batch.attempts();
    }

    void add(Outcome outcome, long ofStage) {
        stageId = ofStage == stageId || batch.attempts() == 0 ? ofStage : NO_STAGE;
        runNanos += outcome.runNanos();
        due |= !(outcome.ending() instanceof Ending.Succeeded);
        batch.add(outcome, ofStage);
    }

    void addUnstarted(Outcome outcome) {
        add(outcome, NO_STAGE);
    }

    /** A launch has arrived. If more may follow, the driver should hear by the time half of the queue is gone. */
    void launched(int queued, boolean moreMayFollow) {
        refillAt = moreMayFollow ? queued / 2 : NEVER;
    }

    /** The driver waits for a report, even an empty one. */
    void demand() {
        due = true;
    }

    /** The outcomes so far have been held for long enough. */
    void stopHolding() {
        due |= batch.attempts() > 0;
    }

    void alarm() {
        alarmIsSet = false;
        stopHolding();
    }

    /** Takes the stage of an attempt that runs, or {@link #NO_STAGE} if a slot is free. */
    void sendIfDue(long busyWith, int queued) {
        if (due || (batch.attempts() > 0 && !hold(busyWith, queued))) {
            effects.send(new StatusUpdate(batch.take()));
            runNanos = 0;
            refillAt = queued > refillAt ? refillAt : NEVER;
            due = false;
        }
    }

    private boolean hold(long busyWith, int queued) {
        if (busyWith == NO_STAGE || queued <= refillAt) {
            return false;
        }
        if (busyWith == stageId) {
            return runNanos < MOST_HELD_OF_ONE_STAGE_NANOS;
        }
        if (runNanos >= MOST_HELD_NANOS) {
            return false;
        }
        if (!alarmIsSet) {
            alarmIsSet = true;
            effects.setAlarm(MOMENT_NANOS);
        }
        return true;
    }
}
