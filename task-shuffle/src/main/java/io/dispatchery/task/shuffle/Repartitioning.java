package io.dispatchery.task.shuffle;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.InputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A shuffle that only moves records. */
interface Repartitioning<K, V> extends Shuffle<K, V, V> {
    @Override
    default PairReader<K, V> reader(TaskContext context, Serializer serializer, InputStream segment) {
        return new SegmentReader<>(new Workspace(context, serializer), segment);
    }

    record ByHash<K, V>(int partitions, @Nullable KeyStrategy<? super K> strategy)
            implements Repartitioning<K, V>, HashShuffle<K, V, V> {
        @Override
        public PairReader<K, V> inPlace(HashPartition<K> partition, PairReader<K, V> records) {
            return records;
        }

        @Override
        public PairWriter<K, V> writer(TaskContext context, Serializer serializer) {
            Keys<K> keys = new Keys<>(strategy, serializer);
            return new PartitioningWriter<>(new Workspace(context, serializer), partitions) {
                @Override
                int partitionOf(K key) {
                    return Keys.partitionOf(keys.hash(key), partitions);
                }

                @Override
                Map<String, String> hashings() {
                    return keys.hashings();
                }
            };
        }
    }

    record ByPartitioner<K, V>(int partitions, Partitioner<? super K> partitioner) implements Repartitioning<K, V> {
        @Override
        public PairWriter<K, V> writer(TaskContext context, Serializer serializer) {
            return new PartitioningWriter<>(new Workspace(context, serializer), partitions) {
                @Override
                int partitionOf(K key) throws Exception {
                    int partition = partitioner.partition(key, partitions);
                    if (partition < 0 || partition >= partitions) {
                        throw new PermanentFailureException("the partitioner chose partition " + partition
                                + ", but must choose from 0 to " + (partitions - 1)
                                + "; Math.floorMod brings any number into that range");
                    }
                    return partition;
                }
            };
        }
    }

    record InTurn<K, V>(int partitions) implements Repartitioning<K, V> {
        @Override
        public PairWriter<K, V> writer(TaskContext context, Serializer serializer) {
            return new PartitioningWriter<>(new Workspace(context, serializer), partitions) {
                // Producers start evenly apart, so that short ones do not all feed the same partitions.
                private int next = (int) ((long) context.partition() * partitions / context.partitions());

                @Override
                int partitionOf(K key) {
                    int partition = next;
                    next = partition + 1 == partitions ? 0 : partition + 1;
                    return partition;
                }
            };
        }
    }
}
