package io.dispatchery.core.scheduler.plan;

/** How long the attempts of one stage take: measured, or else guessed. Zero stands for unknown. */
public final class RunTime {
    private static final int AVERAGED_SAMPLES = 8;

    private long meanNanos;
    private int samples;
    private long guessedNanos;
    private long identity;
    private boolean guessed;
    private boolean waits;

    RunTime() {}

    /** This many attempts have succeeded, after running for this long each. */
    public void measured(int count, long runNanos) {
        int weight = Math.min(count, AVERAGED_SAMPLES);
        samples = Math.min(samples + weight, AVERAGED_SAMPLES);
        meanNanos = Math.max(1, meanNanos + (runNanos - meanNanos) * weight / samples);
    }

    /** A moving average of what was measured. */
    public long meanNanos() {
        return meanNanos;
    }

    public boolean hasGuess() {
        return guessed;
    }

    /** Sets what is expected until an attempt has been measured. */
    public void guess(long codeIdentity, long nanos) {
        identity = codeIdentity;
        guessed = true;
        guessedNanos = nanos;
    }

    /** What the stage's guess was looked up by. */
    public long identity() {
        return identity;
    }

    /** An attempt has waited for other tasks. If more were queued behind it, each would start and wait too. */
    public void attemptWaits() {
        waits = true;
    }

    public long expectedNanos() {
        return waits ? 0 : meanNanos > 0 ? meanNanos : guessedNanos;
    }
}
