package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.NotSerializable;
import io.dispatchery.client.function.IndexedFunction;
import io.dispatchery.client.function.SerializableBiFunction;
import io.dispatchery.client.function.SerializableConsumer;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.client.function.SerializablePredicate;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Operators;
import io.dispatchery.client.plan.Union;
import io.dispatchery.task.result.ResultFunction;
import io.dispatchery.task.result.ResultTask;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/**
 * Records in partitions, and how to make them. Nothing runs until an action, such as {@link #collect}, asks for them;
 * that is also when functions and what they hold are captured. An action whose job fails throws {@link
 * io.dispatchery.api.job.JobFailedException}, with what the task threw as its cause. Thread-safe.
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
        return derive(node.then("map", function, source -> new Operators.Mapped<T, R>(source, function)));
    }

    public <K, V> PairDataset<K, V> mapToPair(SerializableFunction<? super T, Pair<K, V>> function) {
        requireNonNull(function);
        return new PairDataset<>(
                session,
                node.then("mapToPair", function, source -> new Operators.Mapped<T, Pair<K, V>>(source, function)),
                options);
    }

    public <R> Dataset<R> flatMap(SerializableFunction<? super T, ? extends Iterable<R>> function) {
        requireNonNull(function);
        return derive(node.then("flatMap", function, source -> new Operators.Flattened<T, R>(source, function)));
    }

    public Dataset<T> filter(SerializablePredicate<? super T> predicate) {
        requireNonNull(predicate);
        return derive(node.then("filter", predicate, source -> new Operators.Filtered<T>(source, predicate)));
    }

    /** Calls the function once for each partition. It may return an iterator that reads its argument as it goes. */
    public <R> Dataset<R> mapPartitions(SerializableFunction<Iterator<T>, Iterator<R>> function) {
        IndexedFunction<Iterator<T>, Iterator<R>> whole = new Operators.WithoutIndex<>(requireNonNull(function));
        return derive(node.then("mapPartitions", function, source -> new Operators.Whole<T, R>(source, whole)));
    }

    public <R> Dataset<R> mapPartitionsWithIndex(IndexedFunction<Iterator<T>, Iterator<R>> function) {
        requireNonNull(function);
        return derive(node.then("mapPartitions", function, source -> new Operators.Whole<T, R>(source, function)));
    }

    /** The partitions of this dataset, and then those of the other. Duplicates stay. Its jobs have the needs of both. */
    public Dataset<T> union(Dataset<T> other) {
        return new Dataset<>(session, Union.of(node, nodeOf(other)), options.keeping(other.options));
    }

    public Dataset<T> distinct() {
        return distinct(defaultPartitions());
    }

    /** One of each set of records that would be the same key of a {@link PairDataset}. */
    public Dataset<T> distinct(int partitions) {
        return derive(Shuffles.distinct(node, null, partitions));
    }

    /** The same records, dealt out evenly to this many partitions. */
    public Dataset<T> repartition(int partitions) {
        return derive(Shuffles.repartition(node, partitions));
    }

    int defaultPartitions() {
        return node.defaultPartitions(session.driver().parallelism());
    }

    /**
     * Keeps each partition on the executors once a job has computed it, until {@link #uncache}. The functions that lead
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

    /** All records, in order. They must fit the driver's heap and the setting {@code result.max}. */
    public List<T> collect() {
        return session.run(job("collect", Actions.Collect::new), Results<T>::toList);
    }

    /** Starts {@link #collect} and returns at once. */
    public Job<List<T>> collectAsync() {
        return session.start(job("collect", Actions.Collect::new), Results<T>::toList);
    }

    /** The first records, or all if there are fewer. Partitions are run in order, until there are enough. */
    public List<T> take(int count) {
        if (count < 0) {
            throw new IllegalArgumentException("cannot take " + count + " records");
        }
        return FirstRecords.take(session, job("take", records -> new Actions.Take(records, count)), count);
    }

    public long count() {
        return session.run(job("count", Actions.Count::new), (Results<Long> results) -> {
            long[] total = {0};
            results.forEach(count -> total[0] += count);
            return total[0];
        });
    }

    /** Combines the records in order, with a function that is associative. An empty dataset is an error. */
    public T reduce(SerializableBiFunction<T, T, T> function) {
        requireNonNull(function);
        Reduction<T> reduction = session.run(
                job("reduce", function, records -> new Actions.Reduce<>(records, function)), (Results<T> results) -> {
                    Reduction<T> all = new Reduction<>(function);
                    results.forEach(all);
                    return all;
                });
        return reduction.value();
    }

    /** Calls the function for each record, on the executors. A partition that is retried calls it again. */
    public void foreach(SerializableConsumer<? super T> function) {
        requireNonNull(function);
        session.run(job("foreach", function, records -> new Actions.Foreach<T>(records, function)), results -> results);
    }

    /**
     * Writes each record as a line of UTF-8, to a file {@code part-NNNNN} for each partition. Either all files appear or
     * none does. The directory must be new or empty, and the driver and every executor must see it.
     */
    public void saveAsTextFile(Path directory) {
        write(TextFiles.sink(directory));
    }

    /** Writes the records to the sink, and commits them once every partition has succeeded. */
    public void write(Sink<? super T> sink) {
        Writing.run(this, requireNonNull(sink));
    }

    private JobSpec job(String action, Function<Operator<T>, ResultFunction> result) {
        return job(action, action, result);
    }

    JobSpec job(String action, Object function, Function<Operator<T>, ResultFunction> result) {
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

    /** The node of a dataset that is to be combined with this one. */
    <R> Node<R> nodeOf(Dataset<R> other) {
        if (other.session != session) {
            throw new IllegalArgumentException("datasets of two different clusters cannot be combined");
        }
        return other.node;
    }
}
