package io.dispatchery.client;

import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.task.shuffle.HashPartition;
import io.dispatchery.task.shuffle.JoinReader;
import io.dispatchery.task.shuffle.JoinType;
import io.dispatchery.task.shuffle.KeyStrategy;
import io.dispatchery.task.shuffle.PairReader;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the stage of a join or a cogroup runs. */
final class JoinSteps {
    private JoinSteps() {}

    /** Makes the result from the records of both sides. */
    interface Rows<K, V, W, R> extends Serializable {
        PairReader<K, R> of(HashPartition<K> partition, HashPartition.Input<V> left, HashPartition.Input<W> right);
    }

    /**
     * Where the records of one side come from.
     *
     * @param inPlace makes them in this stage; null if they come from a shuffle
     * @param firstInput where the side's inputs start among those of the join
     */
    record Side<K, V>(@Nullable Operator<Pair<K, V>> inPlace, int firstInput) implements Serializable {
        HashPartition.Input<V> consume(Partition partition, HashPartition<K> hashed) throws Exception {
            return inPlace == null
                    ? hashed.shuffled(partition.input(firstInput).read(partition.index()))
                    : hashed.local(InPlace.reader(
                            inPlace, partition.fromInput(firstInput).apart()));
        }
    }

    /** @param place null if both sides come from shuffles */
    record Join<K, V, W, R>(
            String step,
            Side<K, V> left,
            Side<K, W> right,
            @Nullable KeyStrategy<? super K> strategy,
            @Nullable InPlace<K> place,
            Rows<K, V, W, R> rows)
            implements ShuffleSteps.Reading<K, R> {
        @Override
        public PairReader<K, R> open(Partition partition) throws Exception {
            HashPartition<K> hashed = place != null
                    ? place.open(partition)
                    : new HashPartition<>(partition.context(), partition.serializer(), strategy);
            HashPartition.Input<W> rights = right.consume(partition, hashed);
            HashPartition.Input<V> lefts = left.consume(partition, hashed);
            if (place != null) {
                place.report(hashed);
            }
            return rows.of(hashed, lefts, rights);
        }
    }

    /** The rows of a join. {@code A} and {@code B} are {@code Optional} for a side that the type lets a row lack. */
    record Joined<K, V, W, A, B>(JoinType type) implements Rows<K, V, W, Pair<A, B>> {
        @Override
        public PairReader<K, Pair<A, B>> of(
                HashPartition<K> partition, HashPartition.Input<V> left, HashPartition.Input<W> right) {
            JoinReader<K, V, W> rows = partition.join(type, left, right);
            boolean mayLackLeft = type.keepsUnmatchedRight();
            boolean mayLackRight = type.keepsUnmatchedLeft();
            return new PairReader<>() {
                @Override
                @SuppressWarnings("unchecked") // Each method that joins names the types that go with its kind of join.
                public boolean next() throws Exception {
                    return rows.next()
                            && found(
                                    rows.key(),
                                    new Pair<>((A) (mayLackLeft ? Optional.ofNullable(rows.value()) : rows.value()), (B)
                                            (mayLackRight
                                                    ? Optional.ofNullable(rows.rightValue())
                                                    : rows.rightValue())));
                }
            };
        }
    }

    record Cogrouped<K, V, W>() implements Rows<K, V, W, Pair<List<V>, List<W>>> {
        @Override
        public PairReader<K, Pair<List<V>, List<W>>> of(
                HashPartition<K> partition, HashPartition.Input<V> left, HashPartition.Input<W> right) {
            PairReader<K, Map.Entry<List<V>, List<W>>> groups = partition.cogroup(left, right);
            return new PairReader<>() {
                @Override
                public boolean next() throws Exception {
                    return groups.next()
                            && found(
                                    groups.key(),
                                    new Pair<>(
                                            groups.value().getKey(),
                                            groups.value().getValue()));
                }
            };
        }
    }
}
