package io.dispatchery.client;

import io.dispatchery.client.function.SerializableBiFunction;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.client.function.SerializableSupplier;
import io.dispatchery.client.plan.Cursor;
import io.dispatchery.task.shuffle.Aggregation;
import io.dispatchery.task.shuffle.KeyStrategy;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.UnaryOperator;

/** The user's functions in the shapes that keyed operations need. */
final class PairFunctions {
    private PairFunctions() {}

    record Reduce<V>(SerializableBiFunction<V, V, V> function) implements Aggregation<V, V> {
        @Override
        public Aggregation<V, V> forAttempt(UnaryOperator<V> copy) {
            return new GuardedAggregation<>(this, copy);
        }

        @Override
        public V first(V value) {
            return value;
        }

        @Override
        public V add(V result, V value) throws Exception {
            return function.apply(result, value);
        }

        @Override
        public V merge(V earlier, V later) throws Exception {
            return function.apply(earlier, later);
        }

        @Override
        public boolean isCheapToStart() {
            return true;
        }
    }

    record Aggregate<V, R>(
            SerializableSupplier<R> zero,
            SerializableBiFunction<R, ? super V, R> adder,
            SerializableBiFunction<R, R, R> merger)
            implements Aggregation<V, R> {
        @Override
        public Aggregation<V, R> forAttempt(UnaryOperator<R> copy) {
            Zeros<R> zeros = new Zeros<>(zero, copy);
            return new GuardedAggregation<>(this, copy) {
                @Override
                public R first(V value) throws Exception {
                    return add(zeros.get(), value);
                }
            };
        }

        @Override
        public R first(V value) throws Exception {
            return adder.apply(zero.get(), value);
        }

        @Override
        public R add(R result, V value) throws Exception {
            return adder.apply(result, value);
        }

        @Override
        public R merge(R earlier, R later) throws Exception {
            return merger.apply(earlier, later);
        }
    }

    record OnKey<K, V>(KeyStrategy<? super K> strategy) implements KeyStrategy<Pair<K, V>> {
        @Override
        public Object standIn(Pair<K, V> pair) {
            return Arrays.asList(pair.key() == null ? null : strategy.standIn(pair.key()), pair.value());
        }
    }

    record OnValues<K, V, R>(SerializableFunction<? super V, ? extends Iterable<R>> function)
            implements SerializableFunction<Pair<K, V>, Iterable<Pair<K, R>>> {
        @Override
        public Iterable<Pair<K, R>> apply(Pair<K, V> pair) throws Exception {
            Iterator<R> values = function.apply(pair.value()).iterator();
            return () -> new Cursor<>() {
                @Override
                protected boolean advance() {
                    return values.hasNext() && found(new Pair<>(pair.key(), values.next()));
                }
            };
        }
    }

    record OnValue<K, V, R>(SerializableFunction<? super V, ? extends R> function)
            implements SerializableFunction<Pair<K, V>, Pair<K, R>> {
        @Override
        public Pair<K, R> apply(Pair<K, V> pair) throws Exception {
            return new Pair<>(pair.key(), function.apply(pair.value()));
        }
    }
}
