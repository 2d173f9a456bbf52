package io.dispatchery.tests.shuffle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.LongAccumulator;
import io.dispatchery.client.Pair;
import io.dispatchery.client.PairDataset;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.task.shuffle.Partitioner;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class KeyedOperationsTest {
    private static Dispatchery cluster;

    @SuppressWarnings("ArrayRecordComponent") // Such keys are what is tested.
    record Numbers(int[] values) {}

    static final class Plain implements Serializable {
        long id;
    }

    /** A key and a value that can be refilled. */
    static final class Holder implements Comparable<Holder> {
        long number;

        @Override
        public int compareTo(Holder other) {
            return Long.compare(number, other.number);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Holder holder && holder.number == number;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(number);
        }
    }

    @BeforeAll
    static void start() {
        cluster = Dispatchery.builder().cores(4).set("memory.managed", "2m").start();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void arraysAreGroupedByContentAlsoAfterACustomPartitioner() {
        Partitioner<Object> byIdentity = (key, partitions) -> Math.floorMod(key.hashCode(), partitions);
        List<SerializableFunction<Long, Object>> keys =
                List.of(i -> new byte[] {(byte) (i % 3)}, i -> new Numbers(new int[] {(int) (i % 3)}));
        for (SerializableFunction<Long, Object> key : keys) {
            PairDataset<Object, Long> ones = cluster.range(300, 4).mapToPair(i -> new Pair<>(key.apply(i), 1L));
            for (PairDataset<Object, Long> placed : List.of(ones, ones.partitionBy(5, byIdentity))) {
                assertThat(placed.reduceByKey(Long::sum).map(Pair::value).collect())
                        .containsExactly(100L, 100L, 100L);
            }
        }
    }

    @Test
    void classWithNoHashCodeIsRefusedByNameAlsoAfterACustomPartitioner() {
        PairDataset<Plain, Long> ones = cluster.range(10, 2).mapToPair(i -> new Pair<>(new Plain(), 1L));
        for (PairDataset<Plain, Long> placed : List.of(ones, ones.partitionBy(2, (key, partitions) -> 1))) {
            assertThatThrownBy(() -> placed.reduceByKey(Long::sum).collect())
                    .hasMessageContainingAll(Plain.class.getName(), "record", "key strategy");
            assertThat(placed.withKeyStrategy(key -> key.id).groupByKey().count())
                    .isEqualTo(1);
        }
    }

    @Test
    void strategyHoldsForJoinAndDistinct() {
        PairDataset<String, Integer> upper = pairs(new Pair<>("A", 1), new Pair<>("a", 1), new Pair<>(null, 2));
        PairDataset<String, Integer> lower =
                pairs(new Pair<>("a", 3), new Pair<>(null, 4)).withKeyStrategy(key -> key.toLowerCase(Locale.ROOT));

        assertThat(upper.join(lower).collect())
                .containsExactlyInAnyOrder(
                        new Pair<>("A", new Pair<>(1, 3)),
                        new Pair<>("a", new Pair<>(1, 3)),
                        new Pair<>(null, new Pair<>(2, 4)));
        assertThat(upper.union(lower).distinct().count()).isEqualTo(4);
    }

    private static Iterator<Holder> refilling(Iterator<Long> numbers) {
        Holder holder = new Holder();
        return new Iterator<Holder>() {
            @Override
            public boolean hasNext() {
                return numbers.hasNext();
            }

            @Override
            public Holder next() {
                holder.number = numbers.next();
                return holder;
            }
        };
    }

    @Test
    void refilledHolderGivesDifferentRecordsOnEveryPath() {
        PairDataset<Holder, Holder> refilled = cluster.range(1000, 1)
                .mapPartitions(KeyedOperationsTest::refilling)
                .mapToPair(holder -> new Pair<>(holder, holder));
        List<Dataset<Pair<Holder, Holder>>> paths = List.of(
                refilled,
                refilled.partitionBy(3),
                refilled.repartition(3),
                refilled.distinct(),
                refilled.reduceByKey((first, second) -> first),
                refilled.groupByKey().mapValues(values -> values.get(0)),
                refilled.<List<Holder>>aggregateByKey(
                                ArrayList::new, KeyedOperationsTest::add, KeyedOperationsTest::addAll)
                        .mapValues(values -> values.get(0)),
                refilled.join(refilled).mapValues(Pair::value),
                refilled.sortByKey(3),
                refilled.filter(pair -> true).cache());

        for (Dataset<Pair<Holder, Holder>> path : paths) {
            assertThat(path.collect().stream()
                            .map(pair -> pair.key().number * 1000 + pair.value().number)
                            .sorted())
                    .isEqualTo(LongStream.range(0, 1000).mapToObj(i -> i * 1001).toList());
        }
    }

    @Test
    void mutableResultsAreNotSharedAndLaterChangesAreNotSeen() throws Exception {
        long[] offset = {0};
        PairDataset<Long, List<Long>> lists = cluster.range(800, 8)
                .mapToPair(i -> new Pair<>(i % 2, i + offset[0]))
                .<List<Long>>aggregateByKey(
                        ArrayList::new, (list, i) -> add(list, i), (list, more) -> addAll(list, more))
                .sortByKey(1);

        for (int run = 0; run < 2; run++) {
            offset[0] = 0;
            Job<List<Pair<Long, List<Long>>>> job = lists.collectAsync();
            offset[0] = 5000;
            assertThat(job.get())
                    .containsExactly(
                            new Pair<>(
                                    0L,
                                    LongStream.range(0, 400)
                                            .mapToObj(i -> 2 * i)
                                            .toList()),
                            new Pair<>(
                                    1L,
                                    LongStream.range(0, 400)
                                            .mapToObj(i -> 2 * i + 1)
                                            .toList()));
        }
    }

    @Test
    void matchesOfAJoinShareNoValue() {
        PairDataset<Integer, List<Integer>> right = pairs(new Pair<>(1, new ArrayList<>()));

        assertThat(pairs(new Pair<>(1, 7), new Pair<>(1, 8))
                        .join(right)
                        .map(match -> add(match.value().value(), match.value().key()))
                        .collect())
                .containsExactly(List.of(7), List.of(8));
    }

    @Test
    void samplingLeavesAccumulatorsAlone() {
        LongAccumulator seen = cluster.longAccumulator("seen");
        List<Long> sorted = cluster.range(1000, 4)
                .mapToPair(i -> {
                    seen.add(1);
                    return new Pair<>(i == 0 ? null : Long.valueOf(-i), i);
                })
                .sortByKey(3)
                .map(Pair::value)
                .collect();

        assertThat(sorted).hasSize(1000).startsWith(0L, 999L, 998L).endsWith(1L);
        assertThat(seen.value()).isEqualTo(1000);
    }

    @Test
    void keysWithNoOrderAskForAComparator() {
        assertThatThrownBy(() -> pairs(new Pair<>(new Plain(), 1)).sortByKey(1).collect())
                .hasMessageContainingAll(Plain.class.getName(), "comparator");
    }

    @Test
    void groupOnDiskCanBeCollected() {
        List<Pair<Integer, List<Numbers>>> groups = cluster.range(100_000, 2)
                .mapToPair(i -> new Pair<>(0, new Numbers(new int[] {i.intValue()})))
                .groupByKey()
                .collect();

        assertThat(groups.get(0).value().stream()
                        .mapToInt(numbers -> numbers.values()[0])
                        .toArray())
                .isEqualTo(IntStream.range(0, 100_000).toArray());
    }

    @Test
    void fewRecordsReachManyPartitions() {
        PairDataset<Long, Long> ten = cluster.range(10, 3).mapToPair(i -> new Pair<>(i, i));

        assertThat(ten.partitionBy(10_000).collect()).containsExactlyInAnyOrderElementsOf(ten.collect());
        assertThat(ten.sortByKey(2001).collect()).isEqualTo(ten.collect());
    }

    @Test
    void emptyDatasetsShuffleToNothing() {
        for (int partitions : new int[] {0, 3}) {
            PairDataset<Long, Long> none = cluster.range(0, partitions).mapToPair(i -> new Pair<>(i, i));
            assertThat(none.reduceByKey(Long::sum).join(none).sortByKey(2).collect())
                    .isEmpty();
            assertThat(none.sortByKey(2).groupByKey().count()).isZero();
        }
    }

    @Test
    void repartitionIsEven() {
        assertThat(cluster.range(12, 6)
                        .repartition(3)
                        .mapPartitionsWithIndex((index, records) -> {
                            List<Integer> indexes = new ArrayList<>();
                            records.forEachRemaining(record -> indexes.add(index));
                            return indexes.iterator();
                        })
                        .collect())
                .containsExactly(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2);
    }

    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    private static <K, V> PairDataset<K, V> pairs(Pair<K, V>... pairs) {
        return cluster.parallelize(List.of(pairs), 2).mapToPair(pair -> pair);
    }

    private static <T> List<T> add(List<T> list, T value) {
        list.add(value);
        return list;
    }

    private static <T> List<T> addAll(List<T> list, List<T> more) {
        list.addAll(more);
        return list;
    }
}
