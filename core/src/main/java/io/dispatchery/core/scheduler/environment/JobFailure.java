package io.dispatchery.core.scheduler.environment;

import io.dispatchery.core.protocol.Ending;
import org.jspecify.annotations.Nullable;

/**
 * Why a job failed.
 *
 * @param thrown what the task that ended the job threw, if one did
 *
 * @param thrownFirst what that task threw in its first try, if that was something else
 */
public record JobFailure(
        String reason, Ending.@Nullable Failed thrown, Kind kind, Ending.@Nullable Failed thrownFirst) {
    /** What the failure means for further tries. */
    public enum Kind {
        ORDINARY,
        /** The attempt ran past its time limit. */
        TIMEOUT,
        /** Another try would be of no use. */
        PERMANENT
    }

    /** A failure that has only its reason. */
    public static JobFailure of(String reason) {
        return new JobFailure(reason, null, Kind.ORDINARY, null);
    }

    public static JobFailure of(Ending.Failed thrown) {
        return new JobFailure(thrown.summary(), thrown, thrown.permanent() ? Kind.PERMANENT : Kind.ORDINARY, null);
    }

    /** A failure of a task that did not throw, and that another try would not mend. */
    public static JobFailure permanent(String reason) {
        return new JobFailure(reason, null, Kind.PERMANENT, null);
    }

    public static JobFailure timeout(String reason) {
        return new JobFailure(reason, null, Kind.TIMEOUT, null);
    }

    /** The same failure, with this text before its reason. */
    public JobFailure prefixed(String text) {
        return new JobFailure(text + reason, thrown, kind, thrownFirst);
    }

    /** The same failure, which also names what the task threw in its first try, if that was something else. */
    public JobFailure after(Ending.@Nullable Failed first) {
        return first == null || (thrown != null && thrown.summary().equals(first.summary()))
                ? this
                : new JobFailure(reason + "\nIts first try failed otherwise: " + first.summary(), thrown, kind, first);
    }

    public boolean isPermanent() {
        return kind == Kind.PERMANENT;
    }

    public boolean timedOut() {
        return kind == Kind.TIMEOUT;
    }
}
