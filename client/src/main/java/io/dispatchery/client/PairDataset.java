package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.Needs;
import io.dispatchery.client.function.SerializableBiFunction;
import io.dispatchery.client.function.SerializableComparator;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.client.function.SerializablePredicate;
import io.dispatchery.client.function.SerializableSupplier;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Operators;
import io.dispatchery.task.shuffle.Aggregation;
import io.dispatchery.task.shuffle.KeyStrategy;
import io.dispatchery.task.shuffle.Partitioner;
import io.dispatchery.task.shuffle.Shuffle;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A dataset of keys and values, either of which may be null. Keys are the same if their content is: enums, arrays,
 * records, collections and {@code Optional} are looked into, and a class with its own {@code equals} keeps it, even if
 * its {@code hashCode} differs between JVMs. A key that cannot be grouped rightly fails the job, unless
 * {@link #withKeyStrategy} says what it stands for.
 *
 * <p>An operation that is given no number of partitions keeps that of its input.
 */
public final class PairDataset<K, V> extends Dataset<Pair<K, V>> {
    private final @Nullable KeyStrategy<? super K> strategy;

    PairDataset(Session session, Node<Pair<K, V>> node, JobOptions options) {
        this(session, node, options, null);
    }

    private PairDataset(
            Session session, Node<Pair<K, V>> node, JobOptions options, @Nullable KeyStrategy<? super K> strategy) {
        super(session, node, options);
        this.strategy = strategy;
    }

    /** The same records, whose keys are the same if their stand-ins are, here and in what is made from them. */
    public PairDataset<K, V> withKeyStrategy(KeyStrategy<? super K> newStrategy) {
        return new PairDataset<>(session, node, options, requireNonNull(newStrategy));
    }

    @Override
    public PairDataset<K, V> with(JobOptions newOptions) {
        return asPairs(super.with(newOptions));
    }

    @Override
    public PairDataset<K, V> needing(Needs needs) {
        return asPairs(super.needing(needs));
    }

    @Override
    public PairDataset<K, V> cache() {
        super.cache();
        return this;
    }

    @Override
    public PairDataset<K, V> uncache() {
        super.uncache();
        return this;
    }

    @Override
    public PairDataset<K, V> filter(SerializablePredicate<? super Pair<K, V>> predicate) {
        return asPairs(super.filter(predicate));
    }

    @Override
    public PairDataset<K, V> union(Dataset<Pair<K, V>> other) {
        Dataset<Pair<K, V>> both = super.union(other);
        return new PairDataset<>(session, both.node, both.options, strategyWith(other));
    }

    /** Keys are compared under the key strategy, if there is one. */
    @Override
    public PairDataset<K, V> distinct(int partitions) {
        KeyStrategy<Pair<K, V>> ofPairs = strategy == null ? null : new PairFunctions.OnKey<>(strategy);
        return keyed(Shuffles.distinct(node, ofPairs, partitions));
    }

    @Override
    public PairDataset<K, V> distinct() {
        return distinct(defaultPartitions());
    }

    @Override
    public PairDataset<K, V> repartition(int partitions) {
        return asPairs(super.repartition(partitions));
    }

    public <R> PairDataset<K, R> mapValues(SerializableFunction<? super V, ? extends R> function) {
        PairFunctions.OnValue<K, V, R> onValue = new PairFunctions.OnValue<>(requireNonNull(function));
        return keyed(node.then(
                "mapValues", function, source -> new Operators.Mapped<Pair<K, V>, Pair<K, R>>(source, onValue)));
    }

    public PairDataset<K, V> reduceByKey(SerializableBiFunction<V, V, V> function) {
        return reduceByKey(function, defaultPartitions());
    }

    /** One value for each key. The function must be associative. It gets values in the dataset's order. */
    public PairDataset<K, V> reduceByKey(SerializableBiFunction<V, V, V> function, int partitions) {
        Aggregation<V, V> reduce = new PairFunctions.Reduce<>(requireNonNull(function));
        return shuffled("reduceByKey", Shuffle.aggregating(partitions, strategy, reduce));
    }

    public <R> PairDataset<K, R> aggregateByKey(
            SerializableSupplier<R> zero,
            SerializableBiFunction<R, ? super V, R> add,
            SerializableBiFunction<R, R, R> merge) {
        return aggregateByKey(zero, add, merge, defaultPartitions());
    }

    /**
     * One result for each key. Both functions may change and return their first argument.
     *
     * @param zero makes a new, empty result; it may be called several times for one key
     * @param add adds a value to a result
     * @param merge joins the results of earlier and of later values
     */
    public <R> PairDataset<K, R> aggregateByKey(
            SerializableSupplier<R> zero,
            SerializableBiFunction<R, ? super V, R> add,
            SerializableBiFunction<R, R, R> merge,
            int partitions) {
        Aggregation<V, R> aggregate =
                new PairFunctions.Aggregate<>(requireNonNull(zero), requireNonNull(add), requireNonNull(merge));
        return shuffled("aggregateByKey", Shuffle.aggregating(partitions, strategy, aggregate));
    }

    public PairDataset<K, List<V>> groupByKey() {
        return groupByKey(defaultPartitions());
    }

    /** Each key with its values, in the dataset's order. A list that does not fit in memory cannot be changed. */
    public PairDataset<K, List<V>> groupByKey(int partitions) {
        return shuffled("groupByKey", Shuffle.grouping(partitions, strategy));
    }

    public PairDataset<K, V> sortByKey() {
        return sortByKey(defaultPartitions());
    }

    /** Sorts by the natural order of the keys, with null first. */
    @SuppressWarnings("unchecked") // Keys that have no natural order fail the job with a message that says so.
    public PairDataset<K, V> sortByKey(int partitions) {
        return sortByKey((Comparator<K>) Comparator.naturalOrder(), partitions);
    }

    public PairDataset<K, V> sortByKey(Comparator<? super K> order) {
        return sortByKey(order, defaultPartitions());
    }

    /**
     * Sorts across and within partitions. Records with equal keys keep their order. To choose the ranges, the steps
     * since the last shuffle or cache run an extra time, which accumulators do not count.
     *
     * @param order a comparator that can be serialized
     */
    public PairDataset<K, V> sortByKey(Comparator<? super K> order, int partitions) {
        return keyed(Shuffles.sort(node, requireNonNull(order), partitions));
    }

    /** Lets a lambda be the order with no cast. */
    @SuppressWarnings("overloads") // A lambda always chooses this one, the more specific.
    public PairDataset<K, V> sortByKey(SerializableComparator<? super K> order) {
        return sortByKey(order, defaultPartitions());
    }

    /** Lets a lambda be the order with no cast. */
    @SuppressWarnings("overloads") // A lambda always chooses this one, the more specific.
    public PairDataset<K, V> sortByKey(SerializableComparator<? super K> order, int partitions) {
        return sortByKey((Comparator<? super K>) order, partitions);
    }

    /** Moves equal keys to one partition. */
    public PairDataset<K, V> partitionBy(int partitions) {
        return shuffled("partitionBy", Shuffle.byHash(partitions, strategy));
    }

    /** Moves each record to where the partitioner says. Later keyed operations do not rely on that. */
    public PairDataset<K, V> partitionBy(int partitions, Partitioner<? super K> partitioner) {
        return shuffled("partitionBy", Shuffle.by(partitions, requireNonNull(partitioner)));
    }

    public <W> PairDataset<K, Pair<V, W>> join(Dataset<Pair<K, W>> other) {
        return join(other, Math.max(defaultPartitions(), other.defaultPartitions()));
    }

    /** A record for each two records, one of this dataset and one of the other, whose keys are the same. */
    public <W> PairDataset<K, Pair<V, W>> join(Dataset<Pair<K, W>> other, int partitions) {
        KeyStrategy<? super K> shared = strategyWith(other);
        return new PairDataset<>(
                session,
                Shuffles.join(node, nodeOf(other), shared, partitions),
                options.keeping(other.options),
                shared);
    }

    /** This dataset's key strategy, or if it has none, the other's. */
    private <W> @Nullable KeyStrategy<? super K> strategyWith(Dataset<Pair<K, W>> other) {
        return strategy == null && other instanceof PairDataset<K, W> pairs ? pairs.strategy : strategy;
    }

    private <R> PairDataset<K, R> shuffled(String step, Shuffle<K, V, R> shuffle) {
        return keyed(Shuffles.of(step, node, shuffle));
    }

    private <R> PairDataset<K, R> keyed(Node<Pair<K, R>> next) {
        return new PairDataset<>(session, next, options, strategy);
    }

    private PairDataset<K, V> asPairs(Dataset<Pair<K, V>> pairs) {
        return new PairDataset<>(pairs.session, pairs.node, pairs.options, strategy);
    }
}
