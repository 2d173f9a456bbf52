package io.dispatchery.core.protocol;

import io.dispatchery.api.job.JobResult;
import io.dispatchery.core.block.LostInput;
import java.util.List;

/** How an attempt ended, as its executor saw it. */
@SuppressWarnings("ArrayRecordComponent") // Opaque bytes, never compared.
public sealed interface Ending {
    /** It has a result for each attempt of its {@link Outcome}. The checksum is that of the block, or zero with none. */
    record Succeeded(byte[][] results, boolean wroteBlock, long checksum, List<JobResult.Update> updates)
            implements Ending {
        public Succeeded(byte[] result, boolean wroteBlock, long checksum, List<JobResult.Update> updates) {
            this(new byte[][] {result}, wroteBlock, checksum, updates);
        }
    }

    /** The exception is encoded by the serializer, and empty if it cannot travel. */
    record Failed(String summary, String stackTrace, byte[] exception, boolean permanent) implements Ending {}

    record InputLost(LostInput input) implements Ending {}

    record Killed() implements Ending {}

    /** It was recalled before it started. */
    record Returned() implements Ending {}
}
