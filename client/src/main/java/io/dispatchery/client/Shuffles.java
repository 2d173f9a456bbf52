package io.dispatchery.client;

import io.dispatchery.api.job.Stage;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Operators;
import io.dispatchery.client.plan.Planner;
import io.dispatchery.task.shuffle.Aggregation;
import io.dispatchery.task.shuffle.KeyStrategy;
import io.dispatchery.task.shuffle.Shuffle;
import io.dispatchery.task.shuffle.ShuffleMapTask;
import io.dispatchery.task.shuffle.Sorting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The nodes of the plan that end one stage and start another. */
final class Shuffles {
    private Shuffles() {}

    static <K, V, R> Node<Pair<K, R>> of(String step, Node<Pair<K, V>> parent, Shuffle<K, V, R> shuffle) {
        return node(shuffle.partitions(), List.of(parent), planner -> {
            Stage map = mapStage(planner, planner.fragment(parent), step, shuffle);
            return read(step, shuffle, map);
        });
    }

    static <T> Node<T> distinct(Node<T> parent, @Nullable KeyStrategy<T> strategy, int partitions) {
        Aggregation<Integer, Integer> keepOne = new PairFunctions.Reduce<>((first, second) -> first);
        return asKeys("distinct", parent, Shuffle.aggregating(partitions, strategy, keepOne));
    }

    static <T> Node<T> repartition(Node<T> parent, int partitions) {
        return asKeys("repartition", parent, Shuffle.evenly(partitions));
    }

    static <K, V> Node<Pair<K, V>> sort(Node<Pair<K, V>> parent, Comparator<? super K> order, int partitions) {
        return node(partitions, List.of(parent), planner -> {
            Fragment<Pair<K, V>> records = planner.fragment(parent);
            Sorting<K, V> sorting =
                    new Sorting<>(partitions, order, records.inputs().size());
            Stage map = mapStage(planner, records, "sortByKey", sorting);
            if (partitions > 1) {
                List<Stage.Input> inputs = new ArrayList<>(records.inputs());
                inputs.add(Stage.Input.allToAll(boundsStage(planner, records, sorting)));
                map = map.withInputs(inputs);
            }
            return read("sortByKey", sorting, map);
        });
    }

    static <K, V, W> Node<Pair<K, Pair<V, W>>> join(
            Node<Pair<K, V>> left, Node<Pair<K, W>> right, @Nullable KeyStrategy<? super K> strategy, int partitions) {
        return node(partitions, List.of(left, right), planner -> {
            Stage lefts = mapStage(planner, planner.fragment(left), "join", Shuffle.byHash(partitions, strategy));
            Stage rights = mapStage(planner, planner.fragment(right), "join", Shuffle.byHash(partitions, strategy));
            return Fragment.source(
                    "join",
                    new ShuffleSteps.Join<K, V, W>(strategy),
                    partitions,
                    List.of(Stage.Input.allToAll(lefts), Stage.Input.allToAll(rights)));
        });
    }

    /** Shuffles whole records, as the keys of a value that nobody reads. */
    private static <T> Node<T> asKeys(String step, Node<T> parent, Shuffle<T, Integer, Integer> shuffle) {
        return node(shuffle.partitions(), List.of(parent), planner -> {
            Fragment<T> records = planner.fragment(parent);
            Fragment<Pair<T, Integer>> pairs = records.then(
                            "as keys",
                            new Operators.Mapped<T, Pair<T, Integer>>(records.operator(), key -> new Pair<>(key, 0)))
                    .calling(shuffle);
            Fragment<Pair<T, Integer>> moved = read(step, shuffle, mapStage(planner, pairs, step, shuffle));
            return moved.then("keys", new Operators.Mapped<Pair<T, Integer>, T>(moved.operator(), Pair::key))
                    .calling(shuffle);
        });
    }

    private static <K, V> Stage boundsStage(Planner planner, Fragment<Pair<K, V>> records, Sorting<K, V> sorting) {
        Stage samples = stage(planner, records, "sample", new ShuffleSteps.Sample<>(records.operator(), sorting));
        Fragment<?> ofSamples =
                Fragment.source("samples", records.operator(), 1, List.of(Stage.Input.allToAll(samples)));
        return stage(planner, ofSamples, "bounds", new ShuffleSteps.ChooseBounds(sorting));
    }

    private static <K, V> Stage mapStage(
            Planner planner, Fragment<Pair<K, V>> records, String step, Shuffle<K, V, ?> shuffle) {
        return stage(planner, records, step, new ShuffleSteps.Write<>(records.operator(), shuffle));
    }

    private static Stage stage(Planner planner, Fragment<?> fragment, String step, ShuffleMapTask.Body body) {
        byte[] payload = ShuffleMapTask.payload(body, planner.serializer());
        return planner.stage(fragment, step, Stage.of(ShuffleMapTask.KIND, payload, fragment.partitions()));
    }

    private static <K, R> Fragment<Pair<K, R>> read(String step, Shuffle<K, ?, R> shuffle, Stage map) {
        return Fragment.source(
                step, new ShuffleSteps.Read<>(shuffle), shuffle.partitions(), List.of(Stage.Input.allToAll(map)));
    }

    private static <T> Node<T> node(int partitions, List<Node<?>> parents, Function<Planner, Fragment<T>> plan) {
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
