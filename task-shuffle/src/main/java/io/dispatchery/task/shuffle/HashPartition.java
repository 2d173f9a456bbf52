package io.dispatchery.task.shuffle;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.task.shuffle.spill.Entries;
import io.dispatchery.task.shuffle.spill.Sorter;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's partition of records that are placed as {@link Shuffle#byHash} places them. It groups and joins them in
 * bounded memory, whether they come from a shuffle or are here already. Not thread-safe.
 */
public final class HashPartition<K> {
    private static final int UNCHECKED = -1;

    private final Workspace workspace;
    private final Keys<K> keys;
    private final HashAgreement agreement = new HashAgreement();
    private final int index;
    private final int partitions;

    /** The records of one input in the order of their keys' hashes. It can be used once. */
    @SuppressWarnings("UnusedTypeParameter") // It ties an input to the values that are read from it.
    public static final class Input<V> {
        private final Entries records;

        private Input(Entries records) {
            this.records = records;
        }
    }

    /** A partition whose inputs all come from shuffles, which check their own placement. */
    public HashPartition(TaskContext context, Serializer serializer, @Nullable KeyStrategy<? super K> strategy) {
        this(context, serializer, strategy, UNCHECKED, UNCHECKED);
    }

    /**
     * A partition that refuses any key that belongs elsewhere. Equal keys then meet if all attempts also have the same
     * {@link #hashings}.
     */
    public HashPartition(
            TaskContext context,
            Serializer serializer,
            @Nullable KeyStrategy<? super K> strategy,
            int index,
            int partitions) {
        this.workspace = new Workspace(context, serializer);
        this.keys = new Keys<>(strategy, serializer);
        this.index = index;
        this.partitions = partitions;
    }

    /** Consumes a segment that {@link Shuffle#byHash} wrote with this partition's strategy. */
    public <V> Input<V> shuffled(InputStream segment) throws IOException {
        Sorter sorter = new Sorter(workspace, null);
        for (SegmentReader<K, V> reader = new SegmentReader<>(workspace, segment, agreement); reader.nextKey(); ) {
            reader.copyTo(sorter, hash(reader.key()));
        }
        return new Input<>(sorter.sorted());
    }

    /** Consumes records that are in this partition already. Each is captured before the next is asked for. */
    public <V> Input<V> local(PairReader<K, V> records) throws Exception {
        Sorter sorter = new Sorter(workspace, null);
        ByteSink encoded = new ByteSink();
        try (Serializer.Codec codec = workspace.serializer().codec()) {
            Serializer.Batch batch = codec.batch();
            while (records.next()) {
                encoded.truncate(0);
                batch.write(records.key(), encoded);
                batch.write(records.value(), encoded);
                sorter.add(hash(records.key()), encoded.array(), 0, encoded.size());
            }
            if (batch.header().length > 0) {
                workspace.readHeader(batch.header());
            }
        }
        return new Input<>(sorter.sorted());
    }

    /**
     * How the classes of the consumed keys were hashed, where two JVMs could differ in that. See {@link HashAgreement}.
     */
    public Map<String, String> hashings() {
        return keys.hashings();
    }

    /** Each key with its values, which are in the given order, or with none in the order of their arrival. */
    public <V> PairReader<K, List<V>> group(Input<V> input, @Nullable Comparator<? super V> order) {
        GroupReader<K> groups = groups(input, false);
        return new PairReader<>() {
            @Override
            public boolean next() throws Exception {
                return groups.next()
                        && found(
                                groups.key(),
                                order == null ? groups.value().toList() : groups.sortedValues(Sorting.keyOrder(order)));
            }
        };
    }

    /** Each key of either input, with its values in the left one and in the right one. */
    public <V, W> PairReader<K, Map.Entry<List<V>, List<W>>> cogroup(Input<V> left, Input<W> right) {
        return new CogroupReader<>(groups(left, false), groups(right, false));
    }

    public <V, W> JoinReader<K, V, W> join(JoinType type, Input<V> left, Input<W> right) {
        return new JoinReader<>(workspace, type, left.records, groups(right, type.keepsUnmatchedRight()));
    }

    /** Consumes records that are in this partition already, and gives one result for each key. */
    public <V, R> PairReader<K, R> aggregate(PairReader<K, V> records, Aggregation<V, R> aggregation) throws Exception {
        Aggregator<K, V, R> aggregator = new Aggregator<>(workspace, keys, aggregation);
        while (records.next()) {
            aggregator.add(hash(records.key()), records.key(), records.value());
        }
        return aggregator.results();
    }

    private GroupReader<K> groups(Input<?> input, boolean withKeys) {
        return new GroupReader<>(workspace, keys, input.records, withKeys);
    }

    private long hash(K key) {
        long hash = keys.hash(key);
        if (index != UNCHECKED && Keys.partitionOf(hash, partitions) != index) {
            throw new PermanentFailureException(
                    "a key of " + (key == null ? "null" : key.getClass().getName())
                            + " is in partition " + index + " but now belongs in " + Keys.partitionOf(hash, partitions)
                            + ", so equal keys might not meet: a step has changed it since its shuffle, or its strategy or this"
                            + " executor hashes it in another way. Put mapToPair(pair -> pair) before this step to shuffle again");
        }
        return hash;
    }
}
