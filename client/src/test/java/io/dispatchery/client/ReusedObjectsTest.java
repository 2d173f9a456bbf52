package io.dispatchery.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Zeros and folding functions that give one object again and again. */
class ReusedObjectsTest extends OnLocalCluster {
    private static final long[] STATIC_ZERO = {0};

    private static long[] add(long[] sum, long number) {
        sum[0] += number;
        return sum;
    }

    private static long[] merge(long[] sum, long[] other) {
        return add(sum, other[0]);
    }

    private static void assertSums(PairDataset<Long, long[]> sums) {
        assertThat(sums.mapValues(sum -> sum[0]).collectAsMap()).containsOnly(entry(0L, 90L), entry(1L, 100L));
    }

    /** The numbers below 20 by their parity, for a step that shuffles them and for one that reads them in place. */
    private List<PairDataset<Long, Long>> inputs() {
        PairDataset<Long, Long> numbers = cluster.range(20, 3).mapToPair(n -> new Pair<>(n % 2, n));
        return List.of(numbers, numbers.partitionBy(1));
    }

    @Test
    void eachKeyHasAZeroOfItsOwn() {
        long[] zero = {0};
        for (PairDataset<Long, Long> numbers : inputs()) {
            assertSums(numbers.aggregateByKey(() -> zero, ReusedObjectsTest::add, ReusedObjectsTest::merge, 1));
        }
    }

    @Test
    void eachPartitionHasAZeroOfItsOwn() {
        assertThat(cluster.range(20, 4).aggregate(() -> STATIC_ZERO, ReusedObjectsTest::add, ReusedObjectsTest::merge))
                .containsExactly(190);
    }

    @Test
    void eachAccumulatorAndEachAttemptHasAZeroOfItsOwn() {
        long[] zero = {0};
        Accumulator<Long, long[]> sum =
                cluster.accumulator("sum", () -> zero, ReusedObjectsTest::add, ReusedObjectsTest::merge);
        Accumulator<Long, long[]> count =
                cluster.accumulator("count", () -> zero, ReusedObjectsTest::add, ReusedObjectsTest::merge);
        for (int job = 0; job < 2; job++) {
            cluster.range(20, 4).foreach(n -> {
                sum.add(n);
                count.add(1L);
            });
        }

        assertThat(List.of(sum.value()[0], count.value()[0])).containsExactly(380L, 40L);
    }

    @Test
    void functionMayReturnOneObjectForAllKeys() {
        long[] out = {0};
        for (PairDataset<Long, Long> numbers : inputs()) {
            assertSums(numbers.mapValues(n -> new long[] {n})
                    .reduceByKey(
                            (first, second) -> {
                                out[0] = first[0] + second[0];
                                return out;
                            },
                            1));
            assertSums(numbers.aggregateByKey(
                    () -> new long[1],
                    (sum, n) -> {
                        out[0] = sum[0] + n;
                        return out;
                    },
                    (first, second) -> {
                        out[0] = first[0] + second[0];
                        return out;
                    },
                    1));
        }
    }
}
