package io.dispatchery.core.control;

import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message.StatusUpdate;
import io.dispatchery.core.protocol.Outcome;

/**
 * Decides when outcomes go to the driver. An executor with a free slot reports at once, and so does one with a failure. A
 * busy one holds successes until its queue needs a refill, or {@link #stopHolding} is called.
 */
final class Reports {
    private static final long NO_STAGE = -1;
    private static final int NEVER = -1;

    private final ExecutorEffects effects;
    private final OutcomeBatch batch = new OutcomeBatch();
    private int refillAt = NEVER;
    private boolean due;

    Reports(ExecutorEffects effects) {
        this.effects = effects;
    }

    void add(Outcome outcome, long ofStage) {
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

    boolean isHolding() {
        return batch.attempts() > 0;
    }

    /** The outcomes so far have been held for long enough. */
    void stopHolding() {
        due |= isHolding();
    }

    void sendIfDue(boolean slotIsFree, int queued) {
        if (isHolding() && (due || slotIsFree || queued <= refillAt)) {
            effects.send(new StatusUpdate(batch.take()));
            refillAt = queued > refillAt ? refillAt : NEVER;
            due = false;
        }
    }
}
