package io.dispatchery.backend.slurm;

import io.dispatchery.api.DispatcheryException;
import java.util.regex.Pattern;

/** Tells Slurm's lasting refusals from those that may pass. Whatever is not named here may pass. */
final class Refusals {
    /** The limits that one job breaks by itself, however many others end. */
    private static final String LIMITS = "QOSMin\\w+|(QOS|Assoc)Max\\w*Per(Job|Node)\\w*";

    private static final Pattern REASONS = anyOf(
            LIMITS,
            "PartitionTimeLimit|MaxMemPerLimit|BadConstraints|DependencyNeverSatisfied|BurstBufferOperation",
            "Invalid(QOS|Account)|(QOS|Account)NotAllowed|Reservation(Deleted|Invalid)",
            "not permitted to use this partition|can't use this partition",
            "JobHoldMaxRequeue|requeued held");

    private static final Pattern ERRORS = anyOf(
            LIMITS,
            // A user's or an account's limit refuses a submission only if the job alone is above it.
            "Max(?!Submit|Jobs)\\w+Per(User|Account)",
            "Invalid |(is|specification) invalid|request invalid|invalid (option|partition)",
            "unrecognized option|is ambiguous|(requires|allow) an argument|mutually exclusive|Duplicate generic",
            "No partition specified|not in this partition|Multiple partition job|known by database",
            "node configuration is not available|can not be satisfied|Memory required by task",
            "than permitted|more tasks than|more threads per core|too long|ob dependency",
            "[Pp]ermission denied|Access denied|not permitted|not supported|unsupported",
            "Unable to open file|No such file or directory",
            "DNS SRV lookup failed|Unable to process configuration file|Incompatible versions");

    /** These sound lasting, but come while Munge or the directory of users is down. */
    private static final Pattern OUTAGES = anyOf("[Aa]uthentication|Invalid (user|group) id");

    /** With these the request may have arrived, and only its answer been lost. */
    private static final Pattern DOUBTS =
            anyOf("timed out|gave no|Zero Bytes|Connection reset|Unexpected|receive failure");

    private Refusals() {}

    static boolean isInDoubt(DispatcheryException failure) {
        return DOUBTS.matcher(String.valueOf(failure.getMessage())).find();
    }

    private static Pattern anyOf(String... patterns) {
        return Pattern.compile(String.join("|", patterns));
    }

    /** Whether Slurm would keep a job queued for ever for this reason. */
    static boolean isLastingReason(String reason) {
        return REASONS.matcher(reason).find();
    }

    /** Whether a command that failed with these words would always do so. */
    static boolean isLastingError(DispatcheryException failure) {
        String words = String.valueOf(failure.getMessage());
        return ERRORS.matcher(words).find() && !OUTAGES.matcher(words).find();
    }
}
