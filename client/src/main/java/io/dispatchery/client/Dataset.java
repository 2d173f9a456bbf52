package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.NotSerializable;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.function.IndexedFunction;
import io.dispatchery.client.function.SerializableBiFunction;
import io.dispatchery.client.function.SerializableComparator;
import io.dispatchery.client.function.SerializableConsumer;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.client.function.SerializablePredicate;
import io.dispatchery.client.function.SerializableSupplier;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Operators;
import io.dispatchery.client.plan.Union;
import io.dispatchery.task.result.ResultTask;
import io.dispatchery.task.shuffle.KeyStrategy;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Records in partitions, and how to make them. Nothing runs until an action, such as {@link #collect}, asks for them;
 * that is also when functions and what they hold are captured. An action whose job fails throws {@link
 * io.dispatchery.api.job.JobFailedException}, with what the task threw as its cause. Its asynchronous form returns a
 * {@link Job} at once. A step across partitions that is given no number of them chooses one that suits the data and the
 * cluster. Thread-safe.
 */
@NotSerializable(
        "A dataset cannot be used inside a task. Join the two datasets, or collect this one first and capture or"
                + " broadcast the result")
public sealed class Dataset<T> permits PairDataset {
    final Session session;
    final Node<T> node;
    final JobOptions options;

    Dataset(Session session, Node<T> node, JobOptions options) {
        this.session = session;
        this.node = node;
        this.options = options;
    }

    public int partitions() {
        return node.partitions();
    }

    /**
     * The same records, with options for the jobs of this dataset and of those made from it. They replace earlier options,
     * but their needs are added to the earlier needs, and hold for every stage. {@link #needing} gives needs to one step.
     */
    public Dataset<T> with(JobOptions newOptions) {
        return new Dataset<>(session, node, newOptions.keeping(options));
    }

    /**
     * The same records, whose last step runs only with these needs, as in {@code images.map(model).needing(gpu)}. The steps
     * that share a stage with it get them too, and those beyond a shuffle or a cache do not. Call it before {@link #cache}.
     */
    public Dataset<T> needing(Needs needs) {
        return derive(node.needing(requireNonNull(needs)));
    }

    public <R> Dataset<R> map(SerializableFunction<? super T, ? extends R> function) {
        requireNonNull(function);
        return derive(node.then("map", function, (source, step) -> new Operators.Mapped<T, R>(source, step, function)));
    }

    public <K, V> PairDataset<K, V> mapToPair(SerializableFunction<? super T, Pair<K, V>> function) {
        requireNonNull(function);
        return pairs(node.then(
                "mapToPair", function, (source, step) -> new Operators.Mapped<T, Pair<K, V>>(source, step, function)));
    }

    public <R> Dataset<R> flatMap(SerializableFunction<? super T, ? extends Iterable<R>> function) {
        requireNonNull(function);
        return derive(node.then(
                "flatMap", function, (source, step) -> new Operators.Flattened<T, R>(source, step, function)));
    }

    public <K, V> PairDataset<K, V> flatMapToPair(
            SerializableFunction<? super T, ? extends Iterable<Pair<K, V>>> function) {
        requireNonNull(function);
        return pairs(node.then(
                "flatMapToPair",
                function,
                (source, step) -> new Operators.Flattened<T, Pair<K, V>>(source, step, function)));
    }

    public Dataset<T> filter(SerializablePredicate<? super T> predicate) {
        requireNonNull(predicate);
        return subset(
                node.then("filter", predicate, (source, step) -> new Operators.Filtered<T>(source, step, predicate)));
    }

    /** Keeps each record with this probability. The same seed chooses the same places in the same partitions. */
    public Dataset<T> sample(double fraction, long seed) {
        if (!(fraction >= 0 && fraction <= 1)) {
            throw new IllegalArgumentException("the fraction of a sample must be from 0 to 1, not " + fraction);
        }
        return subset(node.then("sample", "sample", (source, step) -> new Operators.Sampled<>(source, fraction, seed)));
    }

    /** Calls the function once for each partition. It may return an iterator that reads its argument as it goes. */
    public <R> Dataset<R> mapPartitions(SerializableFunction<Iterator<T>, Iterator<R>> function) {
        IndexedFunction<Iterator<T>, Iterator<R>> whole = new Operators.WithoutIndex<>(requireNonNull(function));
        return derive(
                node.then("mapPartitions", function, (source, step) -> new Operators.Whole<T, R>(source, step, whole)));
    }

    public <R> Dataset<R> mapPartitionsWithIndex(IndexedFunction<Iterator<T>, Iterator<R>> function) {
        requireNonNull(function);
        return derive(node.then(
                "mapPartitions", function, (source, step) -> new Operators.Whole<T, R>(source, step, function)));
    }

    /** The partitions of this dataset, and then those of the other. Duplicates stay. Its jobs have the needs of both. */
    public Dataset<T> union(Dataset<T> other) {
        return combined(other, Union.of(node, nodeOf(other), StoredRecords::store));
    }

    public Dataset<T> distinct() {
        return distinct(defaultPartitions());
    }

    /** One of each set of records that would be the same key of a {@link PairDataset}. */
    public Dataset<T> distinct(int partitions) {
        return derive(Shuffles.distinct(node, sameRecords(this), partitions));
    }

    public Dataset<T> subtract(Dataset<T> other) {
        return subtract(other, Math.max(defaultPartitions(), other.defaultPartitions()));
    }

    /**
     * The records that are not the same, as {@link #distinct} sees it, as any of the other dataset. Duplicates stay.
     */
    public Dataset<T> subtract(Dataset<T> other, int partitions) {
        return combined(other, Joins.subtract(session, node, nodeOf(other), sameRecords(other), partitions));
    }

    public Dataset<T> intersection(Dataset<T> other) {
        return intersection(other, Math.max(defaultPartitions(), other.defaultPartitions()));
    }

    /** The {@linkplain #distinct distinct} records that the other dataset has too. */
    public Dataset<T> intersection(Dataset<T> other, int partitions) {
        return combined(other, Shuffles.intersection(node, nodeOf(other), sameRecords(other), partitions));
    }

    /** The same records, dealt out evenly to this many partitions. */
    public Dataset<T> repartition(int partitions) {
        return derive(Shuffles.repartition(node, partitions));
    }

    /**
     * The same records in the same order, in at most this many partitions, each joined from neighbouring ones. The
     * steps before it still run with all of theirs.
     */
    public Dataset<T> coalesce(int partitions) {
        return Node.checkPartitions(partitions, 1) >= partitions()
                ? subset(node.then("coalesce", "coalesce", (source, step) -> source))
                : derive(StoredRecords.coalesce(node, partitions));
    }

    /** Each record with its place in the dataset's order, from zero. The steps before it run once. */
    public PairDataset<T, Long> zipWithIndex() {
        return pairs(node.then(new Indexes<>(node)));
    }

    public <K extends Comparable<? super K>> Dataset<T> sortBy(SerializableFunction<? super T, ? extends K> key) {
        return sortBy(key, defaultPartitions());
    }

    /** Sorts by the natural order of a key, with null first. A {@link Pair} is a key of two fields. */
    public <K extends Comparable<? super K>> Dataset<T> sortBy(
            SerializableFunction<? super T, ? extends K> key, int partitions) {
        return sortBy(key, Comparator.<K>naturalOrder(), partitions);
    }

    public <K> Dataset<T> sortBy(SerializableFunction<? super T, ? extends K> key, Comparator<? super K> order) {
        return sortBy(key, order, defaultPartitions());
    }

    /** Sorts by a key, as {@link PairDataset#sortByKey(Comparator, int)} does. */
    public <K> Dataset<T> sortBy(
            SerializableFunction<? super T, ? extends K> key, Comparator<? super K> order, int partitions) {
        return derive(Sorts.<T, K>by(node, requireNonNull(key), serializable(order), partitions));
    }

    public Dataset<T> sorted(Comparator<? super T> order) {
        return sorted(order, defaultPartitions());
    }

    /**
     * Sorts whole records, as {@link PairDataset#sortByKey(Comparator, int)} does. See {@link SerializableComparator}.
     */
    public Dataset<T> sorted(Comparator<? super T> order, int partitions) {
        return derive(Sorts.whole(node, serializable(order), partitions));
    }

    /** Lets a lambda be the order with no cast. */
    @SuppressWarnings("overloads") // A lambda always chooses this one, the more specific.
    public Dataset<T> sorted(SerializableComparator<? super T> order) {
        return sorted(order, defaultPartitions());
    }

    /** Lets a lambda be the order with no cast. */
    @SuppressWarnings("overloads") // A lambda always chooses this one, the more specific.
    public Dataset<T> sorted(SerializableComparator<? super T> order, int partitions) {
        return sorted((Comparator<? super T>) order, partitions);
    }

    /**
     * Keeps each partition on the executors once a job has computed it, until {@link #uncache}, or until neither it nor a dataset or job that was made from it is reachable. The functions that lead
     * to it are captured now. Returns this dataset.
     */
    public Dataset<T> cache() {
        session.caches().add(node, () -> session.plan(options, planner -> Caches.plan(node, planner)));
        return this;
    }

    /**
     * Frees what {@link #cache} keeps. Later jobs compute the records again. If four caches were built on this one, each
     * on the last, they use the functions as {@link #cache} captured them. Returns this dataset.
     */
    public Dataset<T> uncache() {
        session.caches().remove(node);
        return this;
    }

    /**
     * Computes the records now, keeps them on the driver's disk, and forgets how they were made. They then survive the
     * loss of every executor. Each job fetches them from the driver, unless the dataset is cached too. Returns this
     * dataset.
     */
    public Dataset<T> checkpoint() {
        Checkpoint.take(this);
        return this;
    }

    /**
     * Frees the disk of {@link #checkpoint} now, and not only once nothing refers to it. A job that needs those records
     * fails from then on.
     */
    public void dropCheckpoint() {
        Checkpoint.drop(node);
    }

    /**
     * A stage that writes these records, for a stage of any kind to {@linkplain TaskContext#readRecords(int, Class) read}. It
     * captures the functions and needs now, and runs as part of each job that needs it.
     */
    public Stage toStage() {
        return session.stages().write(this);
    }

    /** All records, in order. They must fit the driver's heap and the setting {@code result.max}. */
    public List<T> collect() {
        return ActionPlans.collect(this).run();
    }

    public Job<List<T>> collectAsync() {
        return ActionPlans.collect(this).start();
    }

    /**
     * All records, in order, however many there are. Partitions are computed a few at a time, as the stream comes to
     * them, and wait on the driver's disk. Close the stream to stop the work, unless it is read to its end. It fails if
     * lost data comes back different and changes what it has handed over. Only one thread at a time may read it.
     */
    public Stream<T> stream() {
        return RecordStream.of(this);
    }

    /** The first records, or all if there are fewer. Partitions are run in order, until there are enough. */
    public List<T> take(int count) {
        return ActionPlans.take(this, count).run();
    }

    public Job<List<T>> takeAsync(int count) {
        return ActionPlans.take(this, count).start();
    }

    /**
     * The highest records, highest first, and of equal ones the earliest. Each partition sends this many to the driver.
     */
    public List<T> top(int count, Comparator<? super T> order) {
        return ActionPlans.top(this, count, order).run();
    }

    /** Lets a lambda be the order with no cast. */
    @SuppressWarnings("overloads") // A lambda always chooses this one, the more specific.
    public List<T> top(int count, SerializableComparator<? super T> order) {
        return ActionPlans.top(this, count, order).run();
    }

    public Job<List<T>> topAsync(int count, Comparator<? super T> order) {
        return ActionPlans.top(this, count, order).start();
    }

    /** Lets a lambda be the order with no cast. */
    @SuppressWarnings("overloads") // A lambda always chooses this one, the more specific.
    public Job<List<T>> topAsync(int count, SerializableComparator<? super T> order) {
        return ActionPlans.top(this, count, order).start();
    }

    public long count() {
        return ActionPlans.count(this).run();
    }

    public Job<Long> countAsync() {
        return ActionPlans.count(this).start();
    }

    /** Combines the records in order, with a function that is associative. An empty dataset is an error. */
    public T reduce(SerializableBiFunction<T, T, T> function) {
        return ActionPlans.reduce(this, function).run();
    }

    public Job<T> reduceAsync(SerializableBiFunction<T, T, T> function) {
        return ActionPlans.reduce(this, function).start();
    }

    /**
     * Folds the records, in order, into one result. Both functions may change and return their first argument.
     *
     * @param zero makes an empty result for each partition; if it always gives one object, that is copied
     * @param add adds a record to a result
     * @param merge joins the results of earlier and of later partitions, on the driver
     */
    public <R> R aggregate(
            SerializableSupplier<R> zero,
            SerializableBiFunction<R, ? super T, R> add,
            SerializableBiFunction<R, R, R> merge) {
        return ActionPlans.aggregate(this, zero, add, merge).run();
    }

    public <R> Job<R> aggregateAsync(
            SerializableSupplier<R> zero,
            SerializableBiFunction<R, ? super T, R> add,
            SerializableBiFunction<R, R, R> merge) {
        return ActionPlans.aggregate(this, zero, add, merge).start();
    }

    /** Calls the function for each record, on the executors. A partition that is retried calls it again. */
    public void foreach(SerializableConsumer<? super T> function) {
        ActionPlans.foreach(this, function).run();
    }

    public Job<Void> foreachAsync(SerializableConsumer<? super T> function) {
        return ActionPlans.foreach(this, function).start();
    }

    /**
     * Calls the function once for each partition, empty ones too, on the executors. A partition that is retried calls
     * it again.
     */
    public void foreachPartition(SerializableConsumer<Iterator<T>> function) {
        ActionPlans.foreachPartition(this, function).run();
    }

    public Job<Void> foreachPartitionAsync(SerializableConsumer<Iterator<T>> function) {
        return ActionPlans.foreachPartition(this, function).start();
    }

    /**
     * Writes each record as a line of UTF-8, to a file {@code part-NNNNN} for each partition. Either all files appear or
     * none does. The directory must be new or empty, and the driver and every executor must see it.
     */
    public void saveAsTextFile(Path directory) {
        write(TextFiles.sink(directory));
    }

    public Job<Void> saveAsTextFileAsync(Path directory) {
        return writeAsync(TextFiles.sink(directory));
    }

    /** Writes the records to the sink, and commits them once every partition has succeeded. */
    public void write(Sink<? super T> sink) {
        Writing.run(this, requireNonNull(sink));
    }

    /** The job is done once the records are committed. It cannot be cancelled while that happens. */
    public Job<Void> writeAsync(Sink<? super T> sink) {
        return Writing.start(this, requireNonNull(sink));
    }

    JobSpec job(String action, Function<Operator<T>, LastStep.Computation> result) {
        return job(action, action, result);
    }

    JobSpec job(String action, Object function, Function<Operator<T>, LastStep.Computation> result) {

        return session.plan(options, planner -> {
            Fragment<T> fragment = planner.fragment(node).calling(function);
            Stage bare =
                    ResultTask.stage(result.apply(fragment.operator()), fragment.partitions(), planner.serializer());
            return options.spec(planner.stage(fragment, action, bare), planner.loader());
        });
    }

    <R> Dataset<R> derive(Node<R> next) {
        return new Dataset<>(session, next, options);
    }

    int defaultPartitions() {
        return node.defaultPartitions(session.driver().parallelism());
    }

    /** What says which records of this dataset and the other are the same, or null if their content does. */
    @Nullable
    KeyStrategy<T> sameRecords(Dataset<T> other) {
        return null;
    }

    <C> Comparator<C> serializable(Comparator<C> order) {
        return Sorts.requireSerializable(session, requireNonNull(order));
    }

    /** A dataset of records that have stayed in their partitions, unchanged. */
    private Dataset<T> subset(Node<T> next) {
        return derive(next.partitionedBy(node.partitioning()));
    }

    private Dataset<T> combined(Dataset<T> other, Node<T> next) {
        return new Dataset<>(session, next, options.keeping(other.options));
    }

    private <K, V> PairDataset<K, V> pairs(Node<Pair<K, V>> next) {
        return new PairDataset<>(session, next, options);
    }

    /** The node of a dataset that is to be combined with this one. */
    <R> Node<R> nodeOf(Dataset<R> other) {
        if (other.session != session) {
            throw new IllegalArgumentException("datasets of two different clusters cannot be combined");
        }
        return other.node;
    }
}
