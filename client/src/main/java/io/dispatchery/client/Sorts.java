package io.dispatchery.client;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.ForeignClassException;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.client.plan.CallSite;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Planner;
import io.dispatchery.task.shuffle.Sorting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The nodes of the plan that sort across partitions. */
final class Sorts {
    private Sorts() {}

    static <K, V> Node<Pair<K, V>> byKey(Node<Pair<K, V>> parent, Comparator<? super K> order, int partitions) {
        String label = CallSite.label("sortByKey");
        return Shuffles.node(
                partitions,
                List.of(parent),
                planner -> sort(planner, "sortByKey", label, planner.fragment(parent), order, partitions));
    }

    static <T, K> Node<T> by(
            Node<T> parent,
            SerializableFunction<? super T, ? extends K> key,
            Comparator<? super K> order,
            int partitions) {
        String label = CallSite.label("sortBy");
        return Shuffles.node(partitions, List.of(parent), planner -> {
            Fragment<Pair<K, T>> keyed = Shuffles.<T, Pair<K, T>>mapped(
                            planner.fragment(parent), "keyBy", label, record -> new Pair<>(key.apply(record), record))
                    .calling(key);
            return Shuffles.mapped(sort(planner, "sortBy", label, keyed, order, partitions), "values", Pair::value);
        });
    }

    static <T> Node<T> whole(Node<T> parent, Comparator<? super T> order, int partitions) {
        String label = CallSite.label("sorted");
        return Shuffles.node(partitions, List.of(parent), planner -> {
            Fragment<Pair<T, Integer>> keyed = Shuffles.asKeys(planner.fragment(parent), 0);
            return Shuffles.keys(sort(planner, "sorted", label, keyed, order, partitions));
        });
    }

    /** Returns the comparator, or refuses it with the way to write one that can travel. */
    static <T> Comparator<T> requireSerializable(Session session, Comparator<T> order) {
        // A broadcast whose handle is encoded unnoted would stay until it is closed.
        try (BroadcastCapture ignored = session.captureBroadcasts()) {
            var unused = LoaderSearch.from(
                    session.driver().jobClassLoader(),
                    loader -> session.driver().serializer(loader).serialize(order));
        } catch (ForeignClassException e) {
            // Whether the job's loader sees the comparator shows when the job is planned.
        } catch (DispatcheryException e) {
            throw new DispatcheryException(
                    "the comparator cannot travel to the executors. The lambdas in Comparator.comparing(...) and"
                            + " thenComparingInt(...) are not serializable; write"
                            + " SerializableComparator.comparing(Sale::day).thenComparing(Sale::amount) instead. "
                            + e.getMessage(),
                    e);
        }
        return order;
    }

    private static <K, V> Fragment<Pair<K, V>> sort(
            Planner planner,
            String step,
            String label,
            Fragment<Pair<K, V>> records,
            Comparator<? super K> order,
            int partitions) {
        Sorting<K, V> sorting =
                new Sorting<>(partitions, order, records.inputs().size());
        Stage map = Shuffles.mapStage(planner, records, step, label, sorting);
        if (partitions > 1) {
            List<Stage.Input> inputs = new ArrayList<>(records.inputs());
            inputs.add(Stage.Input.allToAll(boundsStage(planner, label, records, sorting)));
            map = map.withInputs(inputs);
        }
        return Shuffles.read(step, label, sorting, map);
    }

    private static <K, V> Stage boundsStage(
            Planner planner, String label, Fragment<Pair<K, V>> records, Sorting<K, V> sorting) {
        Stage samples = Shuffles.stage(
                planner, records, "sample", new ShuffleSteps.Sample<>(label, records.operator(), sorting));
        Fragment<?> ofSamples =
                Fragment.source("samples", records.operator(), 1, List.of(Stage.Input.allToAll(samples)));
        return Shuffles.stage(planner, ofSamples, "bounds", new ShuffleSteps.ChooseBounds(label, sorting));
    }
}
