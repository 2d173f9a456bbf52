package io.dispatchery.api.task;

import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The output of an earlier stage. */
public interface TaskInput {
    /**
     * One segment of every producer that this partition depends on, joined in producer order. A segment that was not
     * written is empty. The stream is checked, and closed at the attempt's end. If a block is lost or damaged the
     * stream throws, and the attempt is run again even if it catches that.
     */
    InputStream read(int segment);

    /**
     * As {@link #read(int)}, for a segment that only the producers from {@code fromPartition} up to, but without,
     * {@code toPartition} have written. The other producers cost nothing, however many they are.
     */
    default InputStream read(int segment, int fromPartition, int toPartition) {
        return read(segment);
    }

    /** What this executor keeps decoded of a segment. That is nothing unless the input is one block, which it holds itself. */
    default DecodedSegment decoded(int segment) {
        return DecodedSegment.NONE;
    }

    /** The result of a producer that is a {@linkplain io.dispatchery.api.job.Stage#ofValue value stage}. */
    default byte[] result() {
        throw new PermanentFailureException("only a one-to-one input from a value stage has a result");
    }

    /**
     * The one object that a value stage encoded to this segment with the serializer. It is this attempt's own copy, unless
     * nothing in it can change: then the executor decodes it once for all attempts.
     */
    default @Nullable Object decode(int segment) throws Exception {
        throw new PermanentFailureException("only a one-to-one input from a value stage can be decoded");
    }
}
