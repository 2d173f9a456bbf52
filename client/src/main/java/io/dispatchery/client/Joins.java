package io.dispatchery.client;

import io.dispatchery.api.job.Stage;
import io.dispatchery.client.plan.CallSite;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.HashPartitioning;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Planner;
import io.dispatchery.task.shuffle.JoinType;
import io.dispatchery.task.shuffle.KeyStrategy;
import io.dispatchery.task.shuffle.Shuffle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The nodes of the plan that bring the keys of two datasets together. Only a side that lies elsewhere is shuffled. */
final class Joins {
    /** A cached side keeps its partitions unless the other side should have more than this many for each of them. */
    private static final int MOST_PER_CACHED_PARTITION = 8;

    private Joins() {}

    /** The count of a cached side that then need not move, unless it is far too small. Otherwise the larger default. */
    static int defaultPartitions(Node<?> left, Node<?> right, @Nullable KeyStrategy<?> strategy, int slots) {
        int wanted = Math.max(left.defaultPartitions(slots), right.defaultPartitions(slots));
        int cached = 0;
        for (Node<?> side : List.of(left, right)) {
            if (new HashPartitioning(side.partitions(), strategy).equals(side.partitioning()) && side.readsCache()) {
                cached = Math.max(cached, side.partitions());
            }
        }
        boolean enough = 2L * cached >= Math.min(wanted, slots) && (long) MOST_PER_CACHED_PARTITION * cached >= wanted;
        return enough ? cached : wanted;
    }

    static <K, V, W, R> Node<Pair<K, R>> of(
            Session session,
            String step,
            Node<Pair<K, V>> left,
            Node<Pair<K, W>> right,
            @Nullable KeyStrategy<? super K> strategy,
            int partitions,
            JoinSteps.Rows<K, V, W, R> rows) {
        String label = CallSite.label(step);
        return Shuffles.node(partitions, List.of(left, right), planner -> {
                    Plan<K> plan = new Plan<>(session, planner, step, label, strategy, partitions);
                    return plan.join(plan.side(left), plan.side(right), rows);
                })
                .partitionedBy(new HashPartitioning(partitions, strategy));
    }

    /** The left records that are not the same as any on the right. */
    static <T> Node<T> subtract(
            Session session, Node<T> left, Node<T> right, @Nullable KeyStrategy<T> strategy, int partitions) {
        String label = CallSite.label("subtract");
        return Shuffles.node(partitions, List.of(left, right), planner -> {
            Plan<T> plan = new Plan<>(session, planner, "subtract", label, strategy, partitions);
            return Shuffles.keys(plan.join(
                    plan.shuffled(Shuffles.asKeys(planner.fragment(left), 0)),
                    plan.shuffled(Shuffles.asKeys(planner.fragment(right), 0)),
                    new JoinSteps.Joined<T, Integer, Integer, Object, Object>(JoinType.LEFT_ANTI)));
        });
    }

    /** The stage of one join, as its sides are added. */
    private static final class Plan<K> {
        private final Session session;
        private final Planner planner;
        private final String step;
        private final String label;
        private final @Nullable KeyStrategy<? super K> strategy;
        private final int partitions;
        private final List<Stage.Input> inputs = new ArrayList<>();
        private final List<Fragment<?>> held = new ArrayList<>();

        Plan(
                Session session,
                Planner planner,
                String step,
                String label,
                @Nullable KeyStrategy<? super K> strategy,
                int partitions) {
            this.session = session;
            this.planner = planner;
            this.step = step;
            this.label = label;
            this.strategy = strategy;
            this.partitions = partitions;
        }

        <V> JoinSteps.Side<K, V> side(Node<Pair<K, V>> node) {
            Fragment<Pair<K, V>> records = planner.fragment(node);
            if (!planner.canReadInPlace(node, new HashPartitioning(partitions, strategy))) {
                return shuffled(records);
            }
            held.add(records);
            return add(records.operator(), records.inputs());
        }

        <V> JoinSteps.Side<K, V> shuffled(Fragment<Pair<K, V>> records) {
            Stage map = Shuffles.mapStage(planner, records, step, label, Shuffle.byHash(partitions, strategy));
            return add(null, List.of(Stage.Input.allToAll(map)));
        }

        <V, W, R> Fragment<Pair<K, R>> join(
                JoinSteps.Side<K, V> left, JoinSteps.Side<K, W> right, JoinSteps.Rows<K, V, W, R> rows) {
            InPlace<K> place = held.isEmpty() ? null : InPlace.plan(session, planner, strategy, partitions);
            Fragment<Pair<K, R>> joined = Fragment.source(
                    step,
                    new JoinSteps.Join<>(label, left, right, strategy, place, rows),
                    partitions,
                    List.copyOf(inputs));
            for (Fragment<?> side : held) {
                joined = joined.holding(side);
            }
            return joined;
        }

        private <V> JoinSteps.Side<K, V> add(@Nullable Operator<Pair<K, V>> inPlace, List<Stage.Input> own) {
            JoinSteps.Side<K, V> side = new JoinSteps.Side<>(inPlace, inputs.size());
            inputs.addAll(own);
            return side;
        }
    }
}
