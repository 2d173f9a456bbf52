package io.dispatchery.task.shuffle;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Gives one result for each key. */
record Aggregating<K, V, R>(int partitions, @Nullable KeyStrategy<? super K> strategy, Aggregation<V, R> aggregation)
        implements HashShuffle<K, V, R> {
    @Override
    public PairWriter<K, V> writer(TaskContext context, Serializer serializer) {
        return new Combiner<>(
                new Workspace(context, serializer), new Keys<>(strategy, serializer), aggregation, partitions);
    }

    @Override
    public PairReader<K, R> reader(TaskContext context, Serializer serializer, InputStream segment) throws Exception {
        return new Aggregator<K, V, R>(
                        new Workspace(context, serializer), new Keys<>(strategy, serializer), aggregation)
                .read(segment);
    }

    @Override
    public PairReader<K, R> inPlace(HashPartition<K> partition, PairReader<K, V> records) throws Exception {
        return partition.aggregate(records, aggregation);
    }
}
