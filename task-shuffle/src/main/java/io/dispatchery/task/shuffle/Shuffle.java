package io.dispatchery.task.shuffle;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import java.io.InputStream;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A way to move keyed records from the partitions of one stage to those of the next. Implement it to bring your own. It
 * travels to the executors, where all attempts may share it, so it keeps no state.
 */
public interface Shuffle<K, V, R> extends Serializable {
    /** How many partitions read it. */
    int partitions();

    /** Starts the map side, which writes one segment of the attempt's output for each reading partition. */
    PairWriter<K, V> writer(TaskContext context, Serializer serializer) throws Exception;

    /**
     * Starts the reduce side, which may consume the whole segment before it returns.
     *
     * @param segment what all writers wrote for this partition, joined in the order of their own partitions
     */
    PairReader<K, R> reader(TaskContext context, Serializer serializer, InputStream segment) throws Exception;

    /** Moves each record to the partition of its key's hash, in the order of the producers. */
    static <K, V> HashShuffle<K, V, V> byHash(int partitions, @Nullable KeyStrategy<? super K> strategy) {
        return new Repartitioning.ByHash<>(partitions, strategy);
    }

    /** Moves each record to where the partitioner says. */
    static <K, V> Shuffle<K, V, V> by(int partitions, Partitioner<? super K> partitioner) {
        return new Repartitioning.ByPartitioner<>(partitions, partitioner);
    }

    /** Deals records out in turn, whatever their keys. */
    static <K, V> Shuffle<K, V, V> evenly(int partitions) {
        return new Repartitioning.InTurn<>(partitions);
    }

    /** Gives one result for each key, and combines values before they travel where that pays. */
    static <K, V, R> HashShuffle<K, V, R> aggregating(
            int partitions, @Nullable KeyStrategy<? super K> strategy, Aggregation<V, R> aggregation) {
        return new Aggregating<>(partitions, strategy, aggregation);
    }

    /** Gives each key with its values, in the order of the producers. */
    static <K, V> HashShuffle<K, V, List<V>> grouping(int partitions, @Nullable KeyStrategy<? super K> strategy) {
        return new Grouping<>(partitions, strategy, null);
    }

    /** Gives each key with its values in this order, and those that it finds equal in the order of the producers. */
    static <K, V> HashShuffle<K, V, List<V>> grouping(
            int partitions, @Nullable KeyStrategy<? super K> strategy, Comparator<? super V> order) {
        return new Grouping<>(partitions, strategy, order);
    }
}
