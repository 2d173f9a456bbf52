package io.dispatchery.tests.shuffle;

import static io.dispatchery.client.function.SerializableComparator.comparing;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.LongAccumulator;
import io.dispatchery.client.Pair;
import io.dispatchery.client.PairDataset;
import io.dispatchery.tests.shuffle.PipelinePropertyTest.Data;
import io.dispatchery.tests.shuffle.PipelinePropertyTest.KeyKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;

/** Each operator gives what plain Java gives, on a cluster with too little memory to hold the data. */
@PropertyDefaults(tries = 12, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
class OperatorPropertyTest {
    private static final Comparator<Long> NULL_FIRST = Comparator.nullsFirst(Comparator.naturalOrder());
    private static final LongAdder SPILLED = new LongAdder();

    private static Dispatchery cluster;

    /** Where a keyed step finds its input. */
    enum Placement {
        ELSEWHERE,
        IN_PLACE,
        CACHED_IN_PLACE
    }

    /** One input of a keyed step. */
    record Side(Data data, Placement placement) {}

    /** How a keyed step is run. */
    record Keyed(KeyKind kind, boolean colliding, int partitions) {
        PairDataset<Object, Long> of(List<Pair<Long, Long>> records, Side side) {
            KeyKind keys = kind;
            boolean collide = colliding;
            PairDataset<Object, Long> pairs = cluster.parallelize(records, side.data.partitions())
                    .mapToPair(pair ->
                            new Pair<>(collide ? new Colliding(pair.key()) : keys.keyOf(pair.key()), pair.value()));
            return switch (side.placement) {
                case ELSEWHERE -> pairs;
                case IN_PLACE -> pairs.partitionBy(partitions).mapValues(value -> value);
                case CACHED_IN_PLACE -> pairs.partitionBy(partitions).cache();
            };
        }

        <V> List<Pair<Long, V>> collect(PairDataset<Object, V> pairs) {
            return pairs.collect().stream()
                    .map(pair -> new Pair<>(
                            colliding ? ((Colliding) pair.key()).number() : kind.numberOf(pair.key()), pair.value()))
                    .toList();
        }
    }

    /** Four neighbouring keys have one hash, since nothing shows what this {@code equals} compares. */
    record Colliding(long number) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Colliding that && number - that.number + 1 == 1;
        }

        @Override
        public int hashCode() {
            return (int) (number >> 2);
        }
    }

    @BeforeContainer
    static void start() {
        Listener spills = event -> {
            if (event instanceof Event.AttemptEnded ended) {
                SPILLED.add(ended.metrics().get(Metric.SPILLED_BYTES));
            }
        };
        cluster = Dispatchery.builder()
                .cores(2)
                .set("memory.managed", "512k")
                .plugin(Listener.named("spills", spills))
                .start();
    }

    @AfterContainer
    static void stop() {
        cluster.close();
        assertThat(SPILLED.sum()).isGreaterThan(10 << 20);
    }

    @Provide
    Arbitrary<Data> data() {
        return Combinators.combine(
                        Arbitraries.longs(),
                        Arbitraries.of(0, 100, 10_000, 25_000),
                        Arbitraries.of(1, 10, 3000, 40_000),
                        Arbitraries.integers().between(1, 7))
                .as(Data::new);
    }

    @Provide
    Arbitrary<Side> side() {
        return Combinators.combine(data(), Arbitraries.of(Placement.class)).as(Side::new);
    }

    @Provide
    Arbitrary<Keyed> keyed() {
        return Combinators.combine(
                        Arbitraries.of(KeyKind.class), Arbitraries.integers().between(0, 3), Arbitraries.of(1, 1, 2, 5))
                .as((kind, chance, partitions) -> new Keyed(kind, chance == 1, partitions));
    }

    @Property(seed = "11")
    void outerJoins(@ForAll("side") Side first, @ForAll("side") Side second, @ForAll("keyed") Keyed keyed) {
        List<Pair<Long, Long>> lefts = first.data.records();
        Map<Long, List<Long>> leftGroups = groups(lefts);
        // A key is hot on one side at a time, so that the rows stay few.
        Set<Long> seen = new HashSet<>();
        List<Pair<Long, Long>> rights = second.data.records().stream()
                .filter(pair -> seen.add(pair.key())
                        || leftGroups.getOrDefault(pair.key(), List.of()).size() <= 2)
                .toList();
        Map<Long, List<Long>> rightGroups = groups(rights);
        List<Pair<Long, Pair<Long, Long>>> inner = lefts.stream()
                .flatMap(left -> rightGroups.getOrDefault(left.key(), List.of()).stream()
                        .map(right -> row(left.key(), left.value(), right)))
                .toList();
        List<Pair<Long, Pair<Long, Long>>> onlyLeft = lefts.stream()
                .filter(left -> !rightGroups.containsKey(left.key()))
                .map(left -> row(left.key(), left.value(), null))
                .toList();
        List<Pair<Long, Pair<Long, Long>>> onlyRight = rights.stream()
                .filter(right -> !leftGroups.containsKey(right.key()))
                .map(right -> row(right.key(), null, right.value()))
                .toList();
        PairDataset<Object, Long> left = keyed.of(lefts, first);
        PairDataset<Object, Long> right = keyed.of(rights, second);

        assertSameRecords(
                keyed.collect(left.leftOuterJoin(right, keyed.partitions)
                        .mapValues(both -> new Pair<>(both.key(), orNull(both.value())))),
                concat(inner, onlyLeft));
        assertSameRecords(
                keyed.collect(left.rightOuterJoin(right, keyed.partitions)
                        .mapValues(both -> new Pair<>(orNull(both.key()), both.value()))),
                concat(inner, onlyRight));
        assertSameRecords(
                keyed.collect(left.fullOuterJoin(right, keyed.partitions)
                        .mapValues(both -> new Pair<>(orNull(both.key()), orNull(both.value())))),
                concat(concat(inner, onlyLeft), onlyRight));
    }

    @Property(seed = "12")
    void cogroup(@ForAll("side") Side first, @ForAll("side") Side second, @ForAll("keyed") Keyed keyed) {
        Map<Long, List<Long>> lefts = groups(first.data.records());
        Map<Long, List<Long>> rights = groups(second.data.records());

        assertSameRecords(
                keyed.collect(keyed.of(first.data.records(), first)
                        .cogroup(keyed.of(second.data.records(), second), keyed.partitions)),
                Stream.concat(lefts.keySet().stream(), rights.keySet().stream())
                        .distinct()
                        .map(key -> new Pair<>(
                                key,
                                new Pair<>(lefts.getOrDefault(key, List.of()), rights.getOrDefault(key, List.of()))))
                        .toList());
    }

    @Property(seed = "13")
    void sortedGroupsAndAggregates(@ForAll("side") Side side, @ForAll("keyed") Keyed keyed) {
        Map<Long, List<Long>> groups = groups(side.data.records());
        PairDataset<Object, Long> pairs = keyed.of(side.data.records(), side);
        // Many values share a last digit, which shows that the sort is stable.
        Comparator<Long> byLastDigit =
                comparing((Long value) -> value == null ? null : value % 10).reversed();

        for (Comparator<Long> order : List.of(Comparator.<Long>naturalOrder(), byLastDigit)) {
            Comparator<Long> plain = order.equals(byLastDigit)
                    ? Comparator.comparing(value -> value == null ? 1 : -(value % 10))
                    : NULL_FIRST;
            assertSameRecords(
                    keyed.collect(pairs.groupByKeySorted(order, keyed.partitions)),
                    groups.entrySet().stream()
                            .map(group -> new Pair<>(
                                    group.getKey(),
                                    group.getValue().stream().sorted(plain).toList()))
                            .toList());
        }
        assertSameRecords(
                keyed.collect(pairs.aggregateByKey(
                        ArrayList::new, OperatorPropertyTest::add, OperatorPropertyTest::addAll, keyed.partitions)),
                groups.entrySet().stream()
                        .map(group -> new Pair<>(group.getKey(), group.getValue()))
                        .toList());
    }

    @Property(seed = "14")
    void subtractAndIntersection(@ForAll("data") Data first, @ForAll("data") Data second) {
        List<Pair<Long, Long>> lefts = first.records();
        List<Pair<Long, Long>> rights = concat(second.records(), lefts.subList(0, lefts.size() / 3));
        Set<Pair<Long, Long>> onRight = new HashSet<>(rights);
        Dataset<Pair<Long, Long>> left = cluster.parallelize(lefts, first.partitions());
        Dataset<Pair<Long, Long>> right = cluster.parallelize(rights, second.partitions());

        assertSameRecords(
                left.subtract(right).collect(),
                lefts.stream().filter(pair -> !onRight.contains(pair)).toList());
        assertSameRecords(
                left.intersection(right, 1).collect(),
                lefts.stream().filter(onRight::contains).distinct().toList());
    }

    @Property(seed = "15")
    void sortsAndTopAreStable(@ForAll("data") Data data) {
        List<Pair<Long, Long>> records = data.records();
        Dataset<Pair<Long, Long>> dataset = cluster.parallelize(records, data.partitions());
        Comparator<Pair<Long, Long>> byValue = Comparator.comparing(Pair::value, NULL_FIRST);
        int partitions = 1 + Math.floorMod(data.seed(), 3);
        int count = Math.floorMod(data.seed(), 300);

        assertSameOrder(
                dataset.sortBy(Pair::value, partitions).collect(),
                records.stream().sorted(byValue));
        assertSameOrder(
                dataset.sortBy(pair -> new Pair<>(pair.value(), pair.key()), partitions)
                        .collect(),
                records.stream().sorted(byValue.thenComparing(Pair::key)));
        assertSameOrder(
                dataset.sorted(
                                comparing(Pair<Long, Long>::value).reversed().thenComparing(pair -> pair.key() % 3),
                                partitions)
                        .collect(),
                records.stream().sorted(byValue.reversed().thenComparing(pair -> pair.key() % 3)));
        assertSameOrder(
                dataset.top(count, comparing(Pair::value)),
                records.stream().sorted(byValue.reversed()).limit(count));
    }

    @Property(seed = "16")
    void stepsThatKeepTheOrder(@ForAll("data") Data data) {
        List<Pair<Long, Long>> records = data.records();
        PairDataset<Long, Long> pairs =
                cluster.parallelize(records, data.partitions()).flatMapToPair(List::of);

        assertSameOrder(pairs.keys().collect(), records.stream().map(Pair::key));
        assertSameOrder(
                pairs.values().coalesce(1 + Math.floorMod(data.seed(), 4)).collect(),
                records.stream().map(Pair::value));
        assertSameOrder(
                pairs.flatMapValues(value -> value == null ? List.<Long>of() : Arrays.asList(value, null))
                        .collect(),
                records.stream()
                        .filter(pair -> pair.value() != null)
                        .flatMap(pair -> Stream.of(pair, new Pair<>(pair.key(), null))));
        assertSameOrder(
                pairs.zipWithIndex().collect(),
                IntStream.range(0, records.size()).mapToObj(index -> new Pair<>(records.get(index), (long) index)));
        assertSameOrder(pairs.stream().toList(), records.stream());
        assertSameOrder(pairs.checkpoint().collect(), records.stream());
        pairs.dropCheckpoint();
    }

    @Property(seed = "17")
    void sampleIsTheSamePartOfTheRecordsEachTime(@ForAll("data") Data data) {
        double fraction = Math.floorMod(data.seed(), 11) / 10.0;
        Dataset<Pair<Long, Long>> shuffled =
                cluster.parallelize(data.records(), data.partitions()).distinct(2);
        List<Pair<Long, Long>> all = shuffled.collect();
        List<Pair<Long, Long>> sample = shuffled.sample(fraction, data.seed()).collect();

        assertSameOrder(sample, all.stream().filter(new HashSet<>(sample)::contains));
        assertSameOrder(sample, shuffled.sample(fraction, data.seed()).stream());
        assertThat(Math.abs(sample.size() - fraction * all.size()))
                .isLessThanOrEqualTo(5 * Math.sqrt(all.size() * fraction * (1 - fraction)));
    }

    @Property(seed = "18")
    void actions(@ForAll("data") Data data) {
        List<Pair<Long, Long>> records = data.records();
        PairDataset<Long, Long> pairs =
                cluster.parallelize(records, data.partitions()).mapToPair(pair -> pair);
        Map<Long, Long> last = new HashMap<>();
        records.forEach(pair -> last.put(pair.key(), pair.value()));
        LongAccumulator sum = cluster.longAccumulator("sum of keys");
        pairs.keys().foreachPartition((Iterator<Long> keys) -> keys.forEachRemaining(sum::add));

        assertThat(sum.value()).isEqualTo(records.stream().mapToLong(Pair::key).sum());
        assertThat(pairs.collectAsMap().equals(last)).isTrue();
        assertThat(pairs.countByKey().equals(records.stream().collect(groupingBy(Pair::key, counting()))))
                .isTrue();
        assertSameOrder(
                pairs.values().aggregate(ArrayList::new, OperatorPropertyTest::add, OperatorPropertyTest::addAll),
                records.stream().map(Pair::value));
    }

    private static Pair<Long, Pair<Long, Long>> row(Long key, Long left, Long right) {
        return new Pair<>(key, new Pair<>(left, right));
    }

    private static Long orNull(Optional<Long> value) {
        return value.orElse(null);
    }

    private static List<Long> add(List<Long> list, Long value) {
        list.add(value);
        return list;
    }

    private static List<Long> addAll(List<Long> list, List<Long> later) {
        list.addAll(later);
        return list;
    }

    private static <T> List<T> concat(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private static Map<Long, List<Long>> groups(List<Pair<Long, Long>> records) {
        return records.stream().collect(groupingBy(Pair::key, mapping(Pair::value, toList())));
    }

    private static <T> void assertSameRecords(List<T> actual, List<T> expected) {
        assertThat(actual.size()).isEqualTo(expected.size());
        assertThat(counts(actual).equals(counts(expected))).isTrue();
    }

    private static <T> void assertSameOrder(List<T> actual, Stream<T> expected) {
        assertThat(actual.equals(expected.toList())).isTrue();
    }

    private static <T> Map<T, Long> counts(List<T> records) {
        return records.stream().collect(groupingBy(record -> record, counting()));
    }
}
