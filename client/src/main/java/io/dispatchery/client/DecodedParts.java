package io.dispatchery.client;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.DecodedSegment;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.task.shuffle.spill.Footprint;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Offers an executor private copies of a cached partition's records as they are written or decoded, in parts that each can be
 * kept or dropped. It stops at the first record that is no quicker to copy than to decode, or when there is no room.
 */
final class DecodedParts {
    /** A part ends with the first record that gives it this many bytes, so that every attempt cuts at the same places. */
    static final int PART_BYTES = 32 << 10;

    private static final int SAMPLES = 4;

    private final DecodedSegment target;
    private final Serializer.Codec codec;
    private final Footprint footprint;
    private final List<@Nullable Object> records = new ArrayList<>();
    private boolean offering;
    private boolean shared = true;
    private long start;
    private long end;

    /**
     * Consecutive records. One with none marks the end of the partition.
     *
     * @param shared whether none of them can change, so that a reader needs no copies
     * @param end where the next part begins in the segment
     */
    @SuppressWarnings("ArrayRecordComponent") // Parts are never compared.
    record Part(@Nullable Object[] records, boolean shared, long end) {
        static Part empty(long end) {
            return new Part(new Object[0], true, end);
        }
    }

    DecodedParts(DecodedSegment target, Partition partition, Serializer.Codec codec) {
        this.target = target;
        this.codec = codec;
        footprint = new Footprint(new Workspace(partition.context(), partition.serializer()));
        offering = !target.equals(DecodedSegment.NONE);
    }

    /** Where the current part begins in the segment. */
    long start() {
        return start;
    }

    /** Whether the current part has no record yet. */
    boolean isAtStart() {
        return start == end;
    }

    /** Passes over a part that is kept already. */
    void skipTo(long offset) {
        start = offset;
        end = offset;
    }

    /** Takes the next record, whose encoding ends at this byte of the segment. */
    void add(@Nullable Object record, long endOfRecord) {
        if (offering) {
            Object copy = record == null ? null : codec.copyWithoutEncoding(record);
            offering = copy != null || record == null;
            shared &= copy == record;
            records.add(copy);
        }
        end = endOfRecord;
        if (end - start >= PART_BYTES) {
            endPart();
        }
    }

    void finish() {
        if (!isAtStart()) {
            endPart();
        }
        if (offering) {
            target.offer(end, Part.empty(end), 0);
        }
    }

    private void endPart() {
        offering = offering && target.offer(start, new Part(records.toArray(), shared, end), heapBytes());
        records.clear();
        shared = true;
        start = end;
    }

    /** The last record is among the samples, since a very large one always ends its part. */
    private long heapBytes() {
        long sampled = 0;
        int count = Math.min(SAMPLES, records.size() - 1);
        for (int sample = 0; sample < count; sample++) {
            sampled += footprint.of(records.get(sample * (records.size() - 1) / count));
        }
        long others = count == 0 ? 0 : (sampled / count + Long.BYTES) * (records.size() - 1);
        return Math.max(end - start, others + footprint.of(records.get(records.size() - 1)));
    }
}
