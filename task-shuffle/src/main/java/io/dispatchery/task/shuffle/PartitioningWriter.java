package io.dispatchery.task.shuffle;

import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.IOException;
import java.util.Map;

/** A writer that gives each record to one partition, unchanged. */
abstract class PartitioningWriter<K, V> implements PairWriter<K, V> {
    private final SegmentWriter segments;

    PartitioningWriter(Workspace workspace, int partitions) {
        segments = new SegmentWriter(workspace, partitions);
    }

    abstract int partitionOf(K key) throws Exception;

    /** How the keys were hashed, if they were. */
    Map<String, String> hashings() {
        return Map.of();
    }

    @Override
    public final void write(K key, V value) throws Exception {
        segments.write(partitionOf(key), key, value);
    }

    @Override
    public final boolean failedOnLastRecord() {
        return true;
    }

    @Override
    public final void finish() throws IOException {
        segments.writeHashings(hashings());
        segments.finish();
    }
}
