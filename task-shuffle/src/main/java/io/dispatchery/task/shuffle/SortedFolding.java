package io.dispatchery.task.shuffle;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.task.shuffle.spill.Entries;
import io.dispatchery.task.shuffle.spill.Footprint;
import io.dispatchery.task.shuffle.spill.Workspace;

/** Ends an aggregation over sorted records. Each is a partial result, or a {@linkplain SegmentWriter#writeUnfolded value}. */
final class SortedFolding<K, V, R> extends SortedAggregator<K, R> {
    private static final int FIRST_CHECK_BYTES = 256;

    private final Workspace workspace;
    private final Aggregation<V, R> aggregation;
    private final Footprint footprint;

    /** The bytes of the records of the current hash. A result's size is checked whenever they have grown by a quarter. */
    private long folded;

    private long nextCheck;

    SortedFolding(Entries records, Keys<K> keys, Workspace workspace, Aggregation<V, R> aggregation) {
        super(records, keys, workspace);
        this.workspace = workspace;
        this.aggregation = aggregation;
        footprint = new Footprint(workspace);
    }

    @Override
    @SuppressWarnings("unchecked") // The mark says which of the two was written.
    R first(Entries record, ByteSource source) throws Exception {
        Object read = workspace.read(source);
        return source.hasMore() ? aggregation.first((V) read) : (R) read;
    }

    @Override
    @SuppressWarnings("unchecked") // The mark says which of the two was written.
    R add(R result, Entries record, ByteSource source) throws Exception {
        Object read = workspace.read(source);
        R next = source.hasMore() ? aggregation.add(result, (V) read) : aggregation.merge(result, (R) read);
        folded += record.length();
        if (folded >= nextCheck) {
            nextCheck = folded + Math.max(FIRST_CHECK_BYTES, folded / 4);
            footprint.ofResult(next);
        }
        return next;
    }

    @Override
    void forget() {
        folded = 0;
        nextCheck = FIRST_CHECK_BYTES;
    }
}
