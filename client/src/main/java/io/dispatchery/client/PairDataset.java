package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.Needs;
import io.dispatchery.client.function.SerializableBiFunction;
import io.dispatchery.client.function.SerializableComparator;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.client.function.SerializablePredicate;
import io.dispatchery.client.function.SerializableSupplier;
import io.dispatchery.client.plan.CallSite;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Operators;
import io.dispatchery.task.shuffle.Aggregation;
import io.dispatchery.task.shuffle.JoinType;
import io.dispatchery.task.shuffle.KeyStrategy;
import io.dispatchery.task.shuffle.Partitioner;
import io.dispatchery.task.shuffle.Shuffle;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A dataset of keys and values, either of which may be null. Keys are the same if their content is: enums, arrays,
 * records, collections and {@code Optional} are looked into, and a class with its own {@code equals} keeps it, even if
 * its {@code hashCode} differs between JVMs. A key that cannot be grouped rightly fails the job, unless {@link
 * #withKeyStrategy} says what it stands for.
 *
 * <p>The result of a keyed step remembers where its keys are, as long as later steps keep them. Another keyed step with
 * the same number of partitions and the same strategy then does not shuffle it again.
 */
public final class PairDataset<K, V> extends Dataset<Pair<K, V>> {
    final @Nullable KeyStrategy<? super K> strategy;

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
    public PairDataset<K, V> checkpoint() {
        super.checkpoint();
        return this;
    }

    @Override
    public PairDataset<K, V> sample(double fraction, long seed) {
        return asPairs(super.sample(fraction, seed));
    }

    @Override
    public PairDataset<K, V> filter(SerializablePredicate<? super Pair<K, V>> predicate) {
        return asPairs(super.filter(predicate));
    }

    @Override
    public PairDataset<K, V> union(Dataset<Pair<K, V>> other) {
        return asPairs(super.union(other), other);
    }

    /** Keys are compared under the key strategy, if there is one. */
    @Override
    public PairDataset<K, V> distinct(int partitions) {
        return asPairs(super.distinct(partitions));
    }

    @Override
    public PairDataset<K, V> distinct() {
        return distinct(defaultPartitions());
    }

    @Override
    public PairDataset<K, V> subtract(Dataset<Pair<K, V>> other) {
        return asPairs(super.subtract(other), other);
    }

    /** Compares whole pairs, with their keys under the key strategy if there is one. */
    @Override
    public PairDataset<K, V> subtract(Dataset<Pair<K, V>> other, int partitions) {
        return asPairs(super.subtract(other, partitions), other);
    }

    @Override
    public PairDataset<K, V> intersection(Dataset<Pair<K, V>> other) {
        return asPairs(super.intersection(other), other);
    }

    /** Compares whole pairs, with their keys under the key strategy if there is one. */
    @Override
    public PairDataset<K, V> intersection(Dataset<Pair<K, V>> other, int partitions) {
        return asPairs(super.intersection(other, partitions), other);
    }

    @Override
    public PairDataset<K, V> coalesce(int partitions) {
        return asPairs(super.coalesce(partitions));
    }

    @Override
    public PairDataset<K, V> repartition(int partitions) {
        return asPairs(super.repartition(partitions));
    }

    /** The keys as plain records, to which the key strategy no longer applies. */
    public Dataset<K> keys() {
        return map(Pair::key);
    }

    public Dataset<V> values() {
        return map(Pair::value);
    }

    public <R> PairDataset<K, R> mapValues(SerializableFunction<? super V, ? extends R> function) {
        PairFunctions.OnValue<K, V, R> onValue = new PairFunctions.OnValue<>(requireNonNull(function));
        return withSameKeys(
                node.then("mapValues", function, (source, step) -> new Operators.Mapped<>(source, step, onValue)));
    }

    /** A pair for each result of the function, with the very key object of the value that it was given. */
    public <R> PairDataset<K, R> flatMapValues(SerializableFunction<? super V, ? extends Iterable<R>> function) {
        PairFunctions.OnValues<K, V, R> onValues = new PairFunctions.OnValues<>(requireNonNull(function));
        return withSameKeys(node.then(
                "flatMapValues", function, (source, step) -> new Operators.Flattened<>(source, step, onValues)));
    }

    public PairDataset<K, V> reduceByKey(SerializableBiFunction<V, V, V> function) {
        return reduceByKey(function, defaultPartitions());
    }

    /** One value for each key. The function must be associative. It gets values in the dataset's order. */
    public PairDataset<K, V> reduceByKey(SerializableBiFunction<V, V, V> function, int partitions) {
        Aggregation<V, V> reduce = new PairFunctions.Reduce<>(requireNonNull(function));
        return shuffled(
                "reduceByKey",
                CallSite.label("reduceByKey", function),
                Shuffle.aggregating(partitions, strategy, reduce));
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
     * @param zero makes an empty result, maybe several times for one key; if it always gives one object, that is copied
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

    public PairDataset<K, List<V>> groupByKeySorted(Comparator<? super V> order) {
        return groupByKeySorted(order, defaultPartitions());
    }

    /** As {@link #groupByKey(int)}, with each key's values in this order, however many they are. The sort is stable. */
    public PairDataset<K, List<V>> groupByKeySorted(Comparator<? super V> order, int partitions) {
        return shuffled("groupByKeySorted", Shuffle.<K, V>grouping(partitions, strategy, serializable(order)));
    }

    /** Lets a lambda be the order with no cast. */
    @SuppressWarnings("overloads") // A lambda always chooses this one, the more specific.
    public PairDataset<K, List<V>> groupByKeySorted(SerializableComparator<? super V> order) {
        return groupByKeySorted(order, defaultPartitions());
    }

    /** Lets a lambda be the order with no cast. */
    @SuppressWarnings("overloads") // A lambda always chooses this one, the more specific.
    public PairDataset<K, List<V>> groupByKeySorted(SerializableComparator<? super V> order, int partitions) {
        return groupByKeySorted((Comparator<? super V>) order, partitions);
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
     * @param order a comparator that can be serialized, such as those that {@link SerializableComparator} makes
     */
    public PairDataset<K, V> sortByKey(Comparator<? super K> order, int partitions) {
        return keyed(Sorts.byKey(node, serializable(order), partitions));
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

    /** Moves equal keys to one partition. Cache the result, and joins with it do not move it again. */
    public PairDataset<K, V> partitionBy(int partitions) {
        return shuffled("partitionBy", Shuffle.byHash(partitions, strategy));
    }

    /** Moves each record to where the partitioner says. Later keyed operations do not rely on that. */
    public PairDataset<K, V> partitionBy(int partitions, Partitioner<? super K> partitioner) {
        return shuffled("partitionBy", Shuffle.by(partitions, requireNonNull(partitioner)));
    }

    /** Moves the records by a shuffle of your own. */
    public <R> PairDataset<K, R> shuffle(Shuffle<K, V, R> shuffle) {
        return shuffled("shuffle", requireNonNull(shuffle));
    }

    public <W> PairDataset<K, Pair<V, W>> join(Dataset<Pair<K, W>> other) {
        return join(other, partitionsWith(other));
    }

    /** A record for each two records, one of this dataset and one of the other, whose keys are the same. */
    public <W> PairDataset<K, Pair<V, W>> join(Dataset<Pair<K, W>> other, int partitions) {
        return joined("join", other, partitions, new JoinSteps.Joined<>(JoinType.INNER));
    }

    public <W> PairDataset<K, Pair<V, Optional<W>>> leftOuterJoin(Dataset<Pair<K, W>> other) {
        return leftOuterJoin(other, partitionsWith(other));
    }

    /**
     * As {@link #join}, and each record of this dataset that has no match. A null value is an empty {@code Optional}
     * too.
     */
    public <W> PairDataset<K, Pair<V, Optional<W>>> leftOuterJoin(Dataset<Pair<K, W>> other, int partitions) {
        return joined("leftOuterJoin", other, partitions, new JoinSteps.Joined<>(JoinType.LEFT_OUTER));
    }

    public <W> PairDataset<K, Pair<Optional<V>, W>> rightOuterJoin(Dataset<Pair<K, W>> other) {
        return rightOuterJoin(other, partitionsWith(other));
    }

    /**
     * As {@link #join}, and each record of the other dataset that has no match. A null value is an empty {@code
     * Optional} too.
     */
    public <W> PairDataset<K, Pair<Optional<V>, W>> rightOuterJoin(Dataset<Pair<K, W>> other, int partitions) {
        return joined("rightOuterJoin", other, partitions, new JoinSteps.Joined<>(JoinType.RIGHT_OUTER));
    }

    public <W> PairDataset<K, Pair<Optional<V>, Optional<W>>> fullOuterJoin(Dataset<Pair<K, W>> other) {
        return fullOuterJoin(other, partitionsWith(other));
    }

    /**
     * As {@link #join}, and each record of either dataset that has no match. A null value is an empty {@code Optional}
     * too.
     */
    public <W> PairDataset<K, Pair<Optional<V>, Optional<W>>> fullOuterJoin(Dataset<Pair<K, W>> other, int partitions) {
        return joined("fullOuterJoin", other, partitions, new JoinSteps.Joined<>(JoinType.FULL_OUTER));
    }

    public <W> PairDataset<K, Pair<List<V>, List<W>>> cogroup(Dataset<Pair<K, W>> other) {
        return cogroup(other, partitionsWith(other));
    }

    /**
     * Each key of either dataset, with its values in this one and in the other, as {@link #groupByKey(int)} lists them.
     */
    public <W> PairDataset<K, Pair<List<V>, List<W>>> cogroup(Dataset<Pair<K, W>> other, int partitions) {
        return joined("cogroup", other, partitions, new JoinSteps.Cogrouped<>());
    }

    /**
     * All pairs, in order. Of keys that are the same, the first stays, with the last one's value. The map itself looks
     * keys up by {@code equals}. The pairs must fit as for {@link #collect}.
     */
    public Map<K, V> collectAsMap() {
        return ActionPlans.collectAsMap(this).run();
    }

    public Job<Map<K, V>> collectAsMapAsync() {
        return ActionPlans.collectAsMap(this).start();
    }

    /** How many records each key has. The keys must fit as for {@link #collect}. */
    public Map<K, Long> countByKey() {
        return ActionPlans.countByKey(this).run();
    }

    public Job<Map<K, Long>> countByKeyAsync() {
        return ActionPlans.countByKey(this).start();
    }

    @Override
    @Nullable
    KeyStrategy<Pair<K, V>> sameRecords(Dataset<Pair<K, V>> other) {
        KeyStrategy<? super K> shared = strategyWith(other);
        return shared == null ? null : new PairFunctions.OnKey<>(shared);
    }

    private <W> int partitionsWith(Dataset<Pair<K, W>> other) {
        return Joins.defaultPartitions(
                node, nodeOf(other), strategyWith(other), session.driver().parallelism());
    }

    private <W, R> PairDataset<K, R> joined(
            String step, Dataset<Pair<K, W>> other, int partitions, JoinSteps.Rows<K, V, W, R> rows) {
        KeyStrategy<? super K> shared = strategyWith(other);
        Node<Pair<K, R>> joined = Joins.of(session, step, node, nodeOf(other), shared, partitions, rows);
        return new PairDataset<>(session, joined, options.keeping(other.options), shared);
    }

    /** This dataset's key strategy, or if it has none, the other's. */
    private <W> @Nullable KeyStrategy<? super K> strategyWith(Dataset<Pair<K, W>> other) {
        return strategy == null && other instanceof PairDataset<K, W> pairs ? pairs.strategy : strategy;
    }

    private <R> PairDataset<K, R> shuffled(String step, Shuffle<K, V, R> shuffle) {
        return shuffled(step, CallSite.label(step), shuffle);
    }

    private <R> PairDataset<K, R> shuffled(String step, String label, Shuffle<K, V, R> shuffle) {
        return keyed(Shuffles.of(session, step, label, node, shuffle));
    }

    private <R> PairDataset<K, R> keyed(Node<Pair<K, R>> next) {
        return new PairDataset<>(session, next, options, strategy);
    }

    private <R> PairDataset<K, R> withSameKeys(Node<Pair<K, R>> next) {
        return keyed(next.partitionedBy(node.partitioning()));
    }

    private PairDataset<K, V> asPairs(Dataset<Pair<K, V>> pairs) {
        return asPairs(pairs, this);
    }

    /** A dataset that was made from this one and the other. */
    private PairDataset<K, V> asPairs(Dataset<Pair<K, V>> pairs, Dataset<Pair<K, V>> other) {
        return new PairDataset<>(pairs.session, pairs.node, pairs.options, strategyWith(other));
    }
}
