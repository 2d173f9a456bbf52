package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.client.function.SerializableBiFunction;
import io.dispatchery.client.function.SerializableConsumer;
import io.dispatchery.client.function.SerializableSupplier;
import io.dispatchery.client.plan.CallSite;
import io.dispatchery.task.shuffle.FirstKeys;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/** Plans each action: its step on the executors, from {@link Actions}, and what the driver does with the results. An action that runs no function of the user's is spared the search for its line. */
final class ActionPlans {
    private ActionPlans() {}

    static <T> Action<T, List<T>> collect(Dataset<T> data) {
        return new Action<>(
                data.session, data.job("collect", records -> new Actions.Collect("collect", records)), Results::toList);
    }

    static <T> FirstRecords<T> take(Dataset<T> data, int count) {
        requireCount(count);
        return new FirstRecords<>(
                data.session, data.job("take", records -> new Actions.Take("take", records, count)), count);
    }

    static Action<Long, Long> count(Dataset<?> data) {
        return new Action<>(
                data.session, data.job("count", records -> new Actions.Count("count", records)), results -> {
                    long[] total = {0};
                    results.forEach(count -> total[0] += count);
                    return total[0];
                });
    }

    static <T> Action<T, T> reduce(Dataset<T> data, SerializableBiFunction<T, T, T> function) {
        String step = CallSite.label("reduce", requireNonNull(function));
        JobSpec job = data.job("reduce", function, records -> new Actions.Reduce<>(step, records, function));
        return new Action<>(
                data.session, job, results -> combine(results, function).value());
    }

    static <T, R> Action<R, R> aggregate(
            Dataset<T> data,
            SerializableSupplier<R> zero,
            SerializableBiFunction<R, ? super T, R> add,
            SerializableBiFunction<R, R, R> merge) {
        requireNonNull(zero);
        requireNonNull(merge);
        String step = CallSite.label("aggregate");
        JobSpec job = data.job(
                "aggregate", requireNonNull(add), records -> new Actions.Aggregate<>(step, records, zero, add));
        return new Action<>(data.session, job, results -> {
            Reduction<R> all = combine(results, merge);
            return all.isEmpty() ? zero.get() : all.value();
        });
    }

    static <T> Action<T, List<T>> top(Dataset<T> data, int count, Comparator<? super T> order) {
        requireCount(count);
        data.serializable(order);
        String step = CallSite.label("top");
        JobSpec job = data.job("top", order, records -> new Actions.Top<>(step, records, count, order));
        return new Action<>(data.session, job, results -> {
            TopRecords<T> top = new TopRecords<>(count, order, record -> record);
            results.forEach(top);
            return top.toList();
        });
    }

    static <T> Action<Void, Void> foreach(Dataset<T> data, SerializableConsumer<? super T> function) {
        String step = CallSite.label("foreach", requireNonNull(function));
        return withNoAnswer(
                data, data.job("foreach", function, records -> new Actions.Foreach<T>(step, records, function)));
    }

    static <T> Action<Void, Void> foreachPartition(Dataset<T> data, SerializableConsumer<Iterator<T>> function) {
        String step = CallSite.label("foreachPartition", requireNonNull(function));
        return withNoAnswer(
                data,
                data.job(
                        "foreachPartition",
                        function,
                        records -> new Actions.ForeachPartition<>(step, records, function)));
    }

    static <K, V> Action<Pair<K, V>, Map<K, V>> collectAsMap(PairDataset<K, V> data) {
        return toMap(data, "collectAsMap", (earlier, later) -> later);
    }

    /** A key strategy may tell apart keys that a map cannot, so their counts are added. */
    static <K> Action<Pair<K, Long>, Map<K, Long>> countByKey(PairDataset<K, ?> data) {
        return toMap(data.mapValues(value -> 1L).reduceByKey(Long::sum), "countByKey", Long::sum);
    }

    /** @param merge gives the value for a key that comes again, from the earlier value and the later one */
    private static <K, V> Action<Pair<K, V>, Map<K, V>> toMap(
            PairDataset<K, V> data, String name, BinaryOperator<V> merge) {
        JobSpec job = data.job(name, records -> new Actions.Collect(name, records));
        return new Action<>(data.session, job, results -> {
            FirstKeys<K> keys = new FirstKeys<>(data.strategy, data.session.serializer(job));
            Map<K, V> map = new LinkedHashMap<>();
            for (Pair<K, V> pair : results.toList()) {
                K key = keys.firstOf(ShuffleSteps.keyOf(pair));
                V earlier = map.get(key);
                map.put(key, earlier == null ? pair.value() : merge.apply(earlier, pair.value()));
            }
            return map;
        });
    }

    @SuppressWarnings("NullAway") // Null is the only Void.
    private static Action<Void, Void> withNoAnswer(Dataset<?> data, JobSpec job) {
        return new Action<>(data.session, job, results -> null);
    }

    private static <T> Reduction<T> combine(Results<T> results, SerializableBiFunction<T, T, T> function)
            throws Exception {
        Reduction<T> all = new Reduction<>(function);
        results.forEach(all);
        return all;
    }

    private static void requireCount(int count) {
        if (count < 0) {
            throw new IllegalArgumentException("cannot take " + count + " records");
        }
    }
}
