package io.dispatchery.client;

import io.dispatchery.api.job.Stage;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.client.plan.CallSite;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.HashPartitioning;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Operators;
import io.dispatchery.client.plan.Planner;
import io.dispatchery.client.plan.Union;
import io.dispatchery.task.shuffle.Aggregation;
import io.dispatchery.task.shuffle.HashShuffle;
import io.dispatchery.task.shuffle.KeyStrategy;
import io.dispatchery.task.shuffle.Shuffle;
import io.dispatchery.task.shuffle.ShuffleMapTask;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The nodes of the plan that end one stage and start another. */
final class Shuffles {
    private Shuffles() {}

    /** A shuffle by hash is left out if the parent's records lie where it would put them. */
    static <K, V, R> Node<Pair<K, R>> of(
            Session session, String step, String label, Node<Pair<K, V>> parent, Shuffle<K, V, R> shuffle) {
        int partitions = shuffle.partitions();
        if (!(shuffle instanceof HashShuffle<K, V, R> byHash)) {
            return node(
                    partitions,
                    List.of(parent),
                    planner -> shuffled(planner, planner.fragment(parent), step, label, shuffle));
        }
        HashPartitioning wanted = new HashPartitioning(partitions, byHash.strategy());
        return node(
                        partitions,
                        List.of(parent),
                        planner -> planner.canReadInPlace(parent, wanted)
                                ? InPlace.<K>plan(session, planner, byHash.strategy(), partitions)
                                        .instead(step, label, planner.fragment(parent), byHash)
                                : shuffled(planner, planner.fragment(parent), step, label, shuffle))
                .partitionedBy(wanted);
    }

    static <T> Node<T> distinct(Node<T> parent, @Nullable KeyStrategy<T> strategy, int partitions) {
        Aggregation<Integer, Integer> keepOne = new PairFunctions.Reduce<>((first, second) -> first);
        return whole("distinct", parent, Shuffle.aggregating(partitions, strategy, keepOne));
    }

    static <T> Node<T> repartition(Node<T> parent, int partitions) {
        return whole("repartition", parent, Shuffle.evenly(partitions));
    }

    /** Each record gets a bit for its side, and stays if the same records have brought both bits. */
    static <T> Node<T> intersection(Node<T> left, Node<T> right, @Nullable KeyStrategy<T> strategy, int partitions) {
        Node<Pair<T, Integer>> both = Union.of(asKeys(left, 1), asKeys(right, 2), StoredRecords::store);
        Aggregation<Integer, Integer> sides = new PairFunctions.Reduce<>((first, second) -> first | second);
        String label = CallSite.label("intersection");
        return node(partitions, List.of(both), planner -> {
            Fragment<Pair<T, Integer>> all = shuffled(
                    planner,
                    planner.fragment(both),
                    "intersection",
                    label,
                    Shuffle.aggregating(partitions, strategy, sides));
            return keys(all.then("filter", new Operators.Filtered<>(all.operator(), label, pair -> pair.value() == 3)));
        });
    }

    /** Each record as the key of this value. */
    static <T> Fragment<Pair<T, Integer>> asKeys(Fragment<T> records, int value) {
        return mapped(records, "as keys", key -> new Pair<>(key, value));
    }

    private static <T> Node<Pair<T, Integer>> asKeys(Node<T> parent, int value) {
        SerializableFunction<T, Pair<T, Integer>> pairing = key -> new Pair<>(key, value);
        return parent.then("as keys", pairing, (source, label) -> new Operators.Mapped<>(source, label, pairing));
    }

    static <K, V> Fragment<K> keys(Fragment<Pair<K, V>> pairs) {
        return mapped(pairs, "keys", Pair::key);
    }

    /** A step of our own, whose function throws nothing. */
    static <T, R> Fragment<R> mapped(Fragment<T> records, String step, SerializableFunction<T, R> function) {
        return mapped(records, step, step, function);
    }

    static <T, R> Fragment<R> mapped(
            Fragment<T> records, String step, String label, SerializableFunction<T, R> function) {
        return records.then(step, new Operators.Mapped<T, R>(records.operator(), label, function));
    }

    /** Shuffles whole records, as the keys of a value that nobody reads. */
    private static <T> Node<T> whole(String step, Node<T> parent, Shuffle<T, Integer, Integer> shuffle) {
        String label = CallSite.label(step);
        return node(shuffle.partitions(), List.of(parent), planner -> {
            Fragment<Pair<T, Integer>> pairs =
                    asKeys(planner.fragment(parent), 0).calling(shuffle);
            return keys(shuffled(planner, pairs, step, label, shuffle)).calling(shuffle);
        });
    }

    private static <K, V, R> Fragment<Pair<K, R>> shuffled(
            Planner planner, Fragment<Pair<K, V>> records, String step, String label, Shuffle<K, V, R> shuffle) {
        return read(step, label, shuffle, mapStage(planner, records, step, label, shuffle));
    }

    static <K, V> Stage mapStage(
            Planner planner, Fragment<Pair<K, V>> records, String step, String label, Shuffle<K, V, ?> shuffle) {
        return stage(planner, records, step, new ShuffleSteps.Write<>(label, records.operator(), shuffle));
    }

    static Stage stage(Planner planner, Fragment<?> fragment, String step, LastStep.Output body) {
        byte[] payload = ShuffleMapTask.payload(body, planner.serializer());
        return planner.stage(fragment, step, Stage.of(ShuffleMapTask.KIND, payload, fragment.partitions()));
    }

    static <K, R> Fragment<Pair<K, R>> read(String step, String label, Shuffle<K, ?, R> shuffle, Stage map) {
        return Fragment.source(
                step,
                new ShuffleSteps.Read<>(label, shuffle),
                shuffle.partitions(),
                List.of(Stage.Input.allToAll(map)));
    }

    static <T> Node<T> node(int partitions, List<Node<?>> parents, Function<Planner, Fragment<T>> plan) {
        return new Node<>(Node.checkPartitions(partitions, 1), new Node.Recipe<T>() {
            @Override
            public List<Node<?>> parents() {
                return parents;
            }

            @Override
            public Fragment<T> plan(Planner planner) {
                return plan.apply(planner);
            }
        });
    }
}
