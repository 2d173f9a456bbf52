package io.dispatchery.core.scheduler.environment;

import io.dispatchery.core.protocol.Ending;
import org.jspecify.annotations.Nullable;

/**
 * Why a job failed.
 *
 * @param thrown what the task that ended the job threw, if one did
 * @param timedOut whether the attempt that ended the job ran past its time limit
 * @param thrownFirst what that task threw in its first try, if that was something else
 */
public record JobFailure(
        String reason, Ending.@Nullable Failed thrown, boolean timedOut, Ending.@Nullable Failed thrownFirst) {
    /** A failure that has only its reason. */
    public static JobFailure of(String reason) {
        return new JobFailure(reason, null, false, null);
    }

    public static JobFailure of(Ending.Failed thrown) {
        return new JobFailure(thrown.summary(), thrown, false, null);
    }

    public static JobFailure timeout(String reason) {
        return new JobFailure(reason, null, true, null);
    }

    /** The same failure, with this text before its reason. */
    public JobFailure prefixed(String text) {
        return new JobFailure(text + reason, thrown, timedOut, thrownFirst);
    }

    /** The same failure, which also names what the task threw in its first try, if that was something else. */
    public JobFailure after(Ending.@Nullable Failed first) {
        return first == null || (thrown != null && thrown.summary().equals(first.summary()))
                ? this
                : new JobFailure(
                        reason + "\nIts first try failed otherwise: " + first.summary(), thrown, timedOut, first);
    }

    /** Whether the task has said that another try would be of no use. */
    public boolean isPermanent() {
        return thrown != null && thrown.permanent();
    }
}
