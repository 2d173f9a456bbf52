package io.dispatchery.core.control;

import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message.StatusUpdate;
import io.dispatchery.core.protocol.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gathers outcomes, and says when they are due. An executor with a free slot reports at once. A busy one has one report
 * on its way at a time, and holds quick successes back while their stage cannot end anyway and its queue needs no refill.
 */
final class Reports {
    static final long NO_STAGE = -1;

    private static final long MOST_HELD_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final int NEVER = -1;

    private List<Outcome> outcomes = new ArrayList<>();

    /** The stage of all the outcomes, if they are successes of one. */
    private long stageId = NO_STAGE;

    /** Successes of consecutive attempts with a result and nothing else, which make one outcome. */
    private final List<byte[]> rangeResults = new ArrayList<>();

    private long rangeStageId;
    private long rangeEnd;
    private long rangeNanos;

    private int attempts;
    private long runNanos;
    private int refillAt = NEVER;
    private boolean awaitsAcknowledgement;
    private boolean demanded;

    /** How many attempts have ended and are yet to be reported. */
    int attempts() {
        return attempts;
    }

    void add(Outcome outcome, long ofStage) {
        boolean alike = outcome.ending() instanceof Ending.Succeeded && (ofStage == stageId || attempts == 0);
        stageId = alike ? ofStage : NO_STAGE;
        runNanos += outcome.runNanos();
        attempts++;
        byte[] result = outcome.bareResult();
        if (result == null) {
            outcomes.add(outcome);
            return;
        }
        if (ofStage != rangeStageId || outcome.attemptId() != rangeEnd) {
            closeRange();
            rangeStageId = ofStage;
        }
        rangeResults.add(result);
        rangeNanos += outcome.runNanos();
        rangeEnd = outcome.attemptId() + 1;
    }

    void addUnstarted(Outcome outcome) {
        stageId = NO_STAGE;
        attempts += outcome.count();
        outcomes.add(outcome);
    }

    private void closeRange() {
        int count = rangeResults.size();
        if (count > 0) {
            Ending ending = new Ending.Succeeded(rangeResults.toArray(new byte[count][]), false, 0, List.of());
            outcomes.add(new Outcome(rangeEnd - count, count, ending, rangeNanos, Measurements.NONE));
            rangeResults.clear();
            rangeNanos = 0;
        }
    }

    /** A launch has arrived. If more may follow, the driver should hear by the time half of the queue is gone. */
    void launched(int queued, boolean moreMayFollow) {
        refillAt = moreMayFollow ? queued / 2 : NEVER;
    }

    void acknowledged() {
        awaitsAcknowledgement = false;
    }

    /** The driver waits for a report, even an empty one. */
    void demand() {
        demanded = true;
    }

    /** The outcomes so far have been held for long enough. */
    void stopHolding() {
        stageId = NO_STAGE;
    }

    /** @param busyWith the stage of an attempt that runs, or {@link #NO_STAGE} if a slot is free */
    @Nullable
    StatusUpdate takeIfDue(long busyWith, int queued) {
        boolean busy = busyWith != NO_STAGE;
        boolean canWait = busy
                && (awaitsAcknowledgement || (busyWith == stageId && queued > refillAt && runNanos < MOST_HELD_NANOS));
        if (!demanded && (canWait || attempts == 0)) {
            return null;
        }
        closeRange();
        StatusUpdate report = new StatusUpdate(outcomes, busy);
        outcomes = new ArrayList<>();
        attempts = 0;
        runNanos = 0;
        refillAt = queued > refillAt ? refillAt : NEVER;
        awaitsAcknowledgement = busy;
        demanded = false;
        return report;
    }
}
