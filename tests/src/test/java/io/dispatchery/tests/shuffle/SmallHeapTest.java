package io.dispatchery.tests.shuffle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import io.dispatchery.client.PairDataset;
import io.dispatchery.client.function.SerializableComparator;
import io.dispatchery.task.shuffle.Sorting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Data many times the size of the executors' heaps. */
@Tag("large")
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class SmallHeapTest {
    private static final long HEAVY_RECORDS = 400_000;

    private static Dispatchery cluster;

    @BeforeAll
    static void start() {
        cluster = Dispatchery.builder()
                .backend("process")
                .executors(2)
                .cores(1)
                .set("executor.memory", "128m")
                .start();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void gigabytesOfLinesWithACommonPrefixAreSorted() {
        long lines = 20_000_000;
        String padding = "x".repeat(80);
        List<long[]> ranges = cluster.range(lines, 16)
                .mapToPair(i -> new Pair<>("one long prefix " + (lines * 5 + i * 7919 % lines), padding))
                .sortByKey(Sorting.codePointOrder(), 4)
                .mapPartitions(records -> {
                    long first = Long.parseLong(records.next().key().substring(16));
                    long last = first;
                    while (records.hasNext()) {
                        if (Long.parseLong(records.next().key().substring(16)) != ++last) {
                            throw new IllegalStateException(last + " is out of place");
                        }
                    }
                    return List.of(new long[] {first, last}).iterator();
                })
                .collect();

        long next = lines * 5;
        for (long[] range : ranges) {
            assertThat(range[0]).isEqualTo(next);
            next = range[1] + 1;
        }
        assertThat(next).isEqualTo(lines * 6);
    }

    @Test
    void twentyMillionDistinctWordsAreCounted() {
        assertThat(cluster.range(40_000_000, 4)
                        .mapToPair(i -> new Pair<>("word" + i % 20_000_000, 1L))
                        .reduceByKey(Long::sum, 2)
                        .map(pair -> pair.value() == 2 ? 1L : -1L)
                        .reduce(Long::sum))
                .isEqualTo(20_000_000);
    }

    @Test
    void oneHugeKeyIsGroupedAndJoined() {
        long sum = 30_000_000L * 29_999_999 / 2;
        assertThat(oneKey().groupByKey()
                        .map(group -> group.value().stream().mapToLong(i -> i).sum())
                        .collect())
                .containsExactly(sum);
        assertThat(cluster.range(2, 1)
                        .mapToPair(i -> new Pair<>("key", i))
                        .join(oneKey())
                        .map(match -> match.value().value())
                        .reduce(Long::sum))
                .isEqualTo(2 * sum);
    }

    @Test
    void keyLargerThanTheHeapGoesThroughEveryOperatorOfTwoSides() {
        PairDataset<String, long[]> hot = heavyKey();
        PairDataset<String, Long> other = cluster.range(1, 1).mapToPair(i -> new Pair<>("other key", i));

        assertThat(other.fullOuterJoin(hot).count()).isEqualTo(HEAVY_RECORDS + 1);
        assertThat(hot.partitionBy(2).leftOuterJoin(other, 2).count()).isEqualTo(HEAVY_RECORDS);
        assertThat(hot.cogroup(hot)
                        .values()
                        .map(both -> sum(both.key()) + sum(both.value()))
                        .collect())
                .containsExactly(HEAVY_RECORDS * (HEAVY_RECORDS - 1));

        Dataset<String> same = cluster.range(HEAVY_RECORDS, 4).map(i -> "x".repeat(500));
        assertThat(same.subtract(other.keys()).count()).isEqualTo(HEAVY_RECORDS);
        assertThat(other.keys().subtract(same).count()).isOne();
        assertThat(same.intersection(same).count()).isOne();
    }

    @Test
    void valuesOfAKeyLargerThanTheHeapAreSorted() {
        assertThat(heavyKey()
                        .groupByKeySorted(SerializableComparator.comparing(value -> -value[0]))
                        .map(group -> {
                            long expected = HEAVY_RECORDS;
                            for (long[] value : group.value()) {
                                if (value[0] != --expected) {
                                    throw new IllegalStateException(value[0] + " is out of place");
                                }
                            }
                            return expected;
                        })
                        .collect())
                .containsExactly(0L);
    }

    @Test
    void resultThatCannotFitTheHeapIsAClearError() {
        assertThatThrownBy(() -> oneKey().groupByKey().collect())
                .hasMessageContainingAll("30000000 values", "executor.memory");
        assertThatThrownBy(() -> oneKey().<List<Long>>aggregateByKey(
                                ArrayList::new,
                                (list, value) -> {
                                    list.add(value);
                                    return list;
                                },
                                (list, more) -> {
                                    list.addAll(more);
                                    return list;
                                })
                        .count())
                .hasMessageContainingAll("the result for one key", "executor.memory");
    }

    /** One key whose values take 200 MB. Each starts with its own number. */
    private static PairDataset<String, long[]> heavyKey() {
        return cluster.range(HEAVY_RECORDS, 4).mapToPair(i -> {
            long[] value = new long[64];
            Arrays.fill(value, Long.MIN_VALUE);
            value[0] = i * 7919 % HEAVY_RECORDS;
            return new Pair<>("key", value);
        });
    }

    private static long sum(List<long[]> values) {
        return values.stream().mapToLong(value -> value[0]).sum();
    }

    private static PairDataset<String, Long> oneKey() {
        return cluster.range(30_000_000, 4).mapToPair(i -> new Pair<>("key", i));
    }
}
