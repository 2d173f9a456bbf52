package io.dispatchery.core.scheduler.environment;

import io.dispatchery.core.protocol.Ending;
import org.jspecify.annotations.Nullable;

/**
 * Why a job failed.
 *
 * @param thrown what the task that ended the job threw, if one did
 * @param timedOut whether the attempt that ended the job ran past its time limit
 */
public record JobFailure(String reason, Ending.@Nullable Failed thrown, boolean timedOut) {
    /** A failure that has only its reason. */
    public static JobFailure of(String reason) {
        return new JobFailure(reason, null, false);
    }

    /** Whether the task has said that another try would be of no use. */
    public boolean isPermanent() {
        return thrown != null && thrown.permanent();
    }
}
