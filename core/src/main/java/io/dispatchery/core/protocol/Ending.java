package io.dispatchery.core.protocol;

import io.dispatchery.api.job.JobResult;
import io.dispatchery.core.block.LostInput;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How an attempt ended, as its executor saw it. */
@SuppressWarnings("ArrayRecordComponent") // Opaque bytes, never compared.
public sealed interface Ending {
    /**
     * The attempts of an {@link Outcome} have succeeded.
     *
     * @param results one for each attempt, or none if no job had asked for them
     * @param checksum that of the block, or zero with no block
     */
    record Succeeded(byte[][] results, boolean wroteBlock, long checksum, List<JobResult.Update> updates)
            implements Ending {
        public Succeeded(byte @Nullable [] result, boolean wroteBlock, long checksum, List<JobResult.Update> updates) {
            this(result == null ? new byte[0][] : new byte[][] {result}, wroteBlock, checksum, updates);
        }

        public boolean hasResults() {
            return results.length > 0;
        }
    }

    /**
     * The attempt threw.
     *
     * @param exception encoded by the serializer, and empty if it cannot travel
     * @param lastLines the end of what the attempt printed
     */
    record Failed(String summary, String stackTrace, byte[] exception, boolean permanent, List<String> lastLines)
            implements Ending {
        public Failed(String summary, String stackTrace, byte[] exception, boolean permanent) {
            this(summary, stackTrace, exception, permanent, List.of());
        }

        /** A small stand-in, for when many must be kept. */
        public Failed summaryOnly() {
            return new Failed(summary, summary, new byte[0], permanent);
        }

        public Failed withLastLines(List<String> lines) {
            return new Failed(summary, stackTrace, exception, permanent, lines);
        }
    }

    record InputLost(LostInput input) implements Ending {}

    record Killed() implements Ending {}

    /** It was given back before it started, since it waited for a slot for too long or was recalled. */
    record Returned() implements Ending {}
}
