package io.dispatchery.task.shuffle;

import org.jspecify.annotations.Nullable;

/**
 * A shuffle whose writer places keys as {@link Shuffle#byHash} does, and whose reader keeps them. Records that are so
 * placed already need not travel.
 */
public interface HashShuffle<K, V, R> extends Shuffle<K, V, R> {
    /** What says which keys are the same, or null if their content does. */
    @Nullable
    KeyStrategy<? super K> strategy();

    /** Gives what {@link #reader} would, for records that are in their partition already. */
    PairReader<K, R> inPlace(HashPartition<K> partition, PairReader<K, V> records) throws Exception;
}
