package shop;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.dispatchery.client.Pair;
import io.dispatchery.client.PairDataset;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Checks each keyed operation with each kind of key. Record number n has the key with the id n % KEYS. */
final class Keys {
    private static final int KEYS = 60;
    private static final int COPIES = 4;
    private static final int PARTITIONS = 3;
    private static final String PADDING = " ".repeat(10_000);

    /** The numbers of each key's records, in the order of the ids. */
    private static final List<List<Long>> GROUPS = List.copyOf(LongStream.range(0, KEYS * COPIES)
            .boxed()
            .collect(groupingBy(number -> number % KEYS, TreeMap::new, toList()))
            .values());

    private Keys() {}

    static void check(Checks checks) {
        checks.expect(
                "the number of different hashes of one enum",
                checks.executors(),
                () -> Set.copyOf(checks.onEachExecutor(() -> Size.SMALL.hashCode()))
                        .size());
        for (KeyKind kind : KeyKind.values()) {
            check(checks, kind);
        }
    }

    private static void check(Checks checks, KeyKind kind) {
        List<Long> sums = GROUPS.stream()
                .map(group -> group.stream().mapToLong(number -> number).sum())
                .toList();
        checks.expect(
                kind + " reduceByKey",
                sums,
                () -> sorted(records(checks, kind)
                        .reduceByKey(Long::sum, PARTITIONS)
                        .map(Pair::value)
                        .collect()));
        checks.expect(
                kind + " aggregateByKey",
                GROUPS,
                () -> groups(
                        kind,
                        records(checks, kind)
                                .<List<Long>>aggregateByKey(
                                        ArrayList::new, (list, n) -> concat(list, List.of(n)), Keys::concat)
                                .collect()));
        checks.expect(
                kind + " groupByKey",
                GROUPS,
                () -> groups(kind, records(checks, kind).groupByKey(PARTITIONS).collect()));
        checks.expect(
                kind + " join",
                (long) KEYS * COPIES * COPIES,
                () -> records(checks, kind)
                        .join(records(checks, kind), PARTITIONS)
                        .map(match ->
                                match.value().key() % KEYS == match.value().value() % KEYS ? 1L : Integer.MIN_VALUE)
                        .reduce(Long::sum));
        checks.expect(
                kind + " with more than memory holds",
                GROUPS,
                () -> groups(
                        kind,
                        records(checks, kind)
                                .mapValues(number -> number + PADDING)
                                .reduceByKey(String::concat, 1)
                                .groupByKey(1)
                                .mapValues(texts -> Stream.of(texts.get(0).split(" +"))
                                        .map(Long::valueOf)
                                        .toList())
                                .collect()));
        checks.expect(
                kind + " distinct",
                (long) KEYS,
                () -> records(checks, kind).map(Pair::key).distinct(PARTITIONS).count());
        checks.expect(kind + " partitionBy, as keys and partitions in use", List.of(KEYS, PARTITIONS), () -> {
            List<Integer> counts = records(checks, kind)
                    .partitionBy(PARTITIONS)
                    .mapPartitions(records -> {
                        Set<Long> ids = new HashSet<>();
                        records.forEachRemaining(record -> ids.add(record.value() % KEYS));
                        return List.of(ids.size()).iterator();
                    })
                    .filter(count -> count > 0)
                    .collect();
            return List.of(counts.stream().mapToInt(count -> count).sum(), counts.size());
        });
    }

    /** Each partition has every key once, in one variant. */
    private static PairDataset<Object, Long> records(Checks checks, KeyKind kind) throws IOException {
        return checks.numbers(KEYS * COPIES, COPIES)
                .mapToPair(number -> new Pair<>(kind.key((int) (number % KEYS), (int) (number / KEYS % 2)), number));
    }

    /** The groups in the order of their ids, without those that have arrived under a wrong key. */
    private static List<List<Long>> groups(KeyKind kind, List<Pair<Object, List<Long>>> rows) throws IOException {
        List<List<Long>> groups = new ArrayList<>();
        for (Pair<Object, List<Long>> row : rows) {
            if (row.key().equals(kind.key((int) (row.value().get(0) % KEYS), 1))) {
                groups.add(row.value());
            }
        }
        groups.sort(Comparator.comparing(group -> group.get(0)));
        return groups;
    }

    private static List<Long> concat(List<Long> first, List<Long> second) {
        first.addAll(second);
        return first;
    }

    private static List<Long> sorted(List<Long> numbers) {
        return numbers.stream().sorted().toList();
    }
}
