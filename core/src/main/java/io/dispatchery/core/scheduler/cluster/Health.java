package io.dispatchery.core.scheduler.cluster;

/** The evidence that an executor, and not its tasks, is at fault. */
public final class Health {
    private static final int STRIKES_TO_EXCLUDE = 4;

    /** Its failures, since its last success, at tasks that then succeeded elsewhere. */
    private int strikes;

    private long lastSuccessId = -1;
    private long doubtfulBeforeAttempt;
    private boolean excused;

    Health() {}

    public void succeeded(long attemptId) {
        strikes = 0;
        lastSuccessId = attemptId;
    }

    /** A task that threw here in that attempt has succeeded since. Returns whether the executor should be excluded. */
    public boolean failedAlone(long attemptId) {
        return lastSuccessId < attemptId && ++strikes >= STRIKES_TO_EXCLUDE;
    }

    /** The executor has left, and that was its host's doing or a suspect's. */
    public void excuse() {
        excused = true;
    }

    public boolean isExcused() {
        return excused;
    }

    /** Whether the block of this attempt was written before another block was found damaged here. */
    public boolean doubts(long attemptId) {
        return attemptId < doubtfulBeforeAttempt;
    }

    /** A block was found damaged when this was the next attempt's id. */
    public void foundDamage(long nextAttemptId) {
        doubtfulBeforeAttempt = nextAttemptId;
    }
}
