package io.dispatchery.task.shuffle;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives each key with the list of its values, which is sorted if there is an order. */
record Grouping<K, V>(
        int partitions,
        @Nullable KeyStrategy<? super K> strategy,
        @Nullable Comparator<? super V> order) implements HashShuffle<K, V, List<V>> {
    @Override
    public PairWriter<K, V> writer(TaskContext context, Serializer serializer) {
        return new Repartitioning.ByHash<K, V>(partitions, strategy).writer(context, serializer);
    }

    @Override
    public PairReader<K, List<V>> reader(TaskContext context, Serializer serializer, InputStream segment)
            throws IOException {
        HashPartition<K> partition = new HashPartition<>(context, serializer, strategy);
        return partition.group(partition.<V>shuffled(segment), order);
    }

    @Override
    public PairReader<K, List<V>> inPlace(HashPartition<K> partition, PairReader<K, V> records) throws Exception {
        return partition.group(partition.local(records), order);
    }
}
