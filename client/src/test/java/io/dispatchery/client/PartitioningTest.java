package io.dispatchery.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.task.shuffle.KeyStrategy;
import java.lang.ref.Reference;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A dataset remembers where its keys are, and default numbers of partitions follow the data and the cluster. */
class PartitioningTest extends OnLocalCluster {
    private PairDataset<Long, Long> pairs(int partitions) {
        return cluster.range(40, partitions).mapToPair(n -> new Pair<>(n % 10, n));
    }

    /** How many stages the dataset's job reads by a shuffle. */
    private static int shuffles(Dataset<?> data) {
        Set<Stage> shuffled = new HashSet<>();
        Deque<Stage> left = new ArrayDeque<>();
        for (Stage stage = ActionPlans.count(data).job().last(); stage != null; stage = left.poll()) {
            for (Stage.Input input : stage.inputs()) {
                if (!input.oneToOne() && shuffled.add(input.stage())) {
                    left.add(input.stage());
                }
            }
        }
        return shuffled.size();
    }

    @Test
    void joinWithACachedSideShufflesOnlyTheOther() {
        PairDataset<Long, Long> cached = pairs(3).partitionBy(3).cache();

        assertThat(shuffles(cached.join(pairs(5)))).isOne();
        assertThat(shuffles(pairs(5).leftOuterJoin(cached.mapValues(n -> n)))).isOne();
        assertThat(shuffles(cached.cogroup(cached))).isZero();
        assertThat(shuffles(cached.join(pairs(5), 5))).isEqualTo(2);
        assertThat(cached.join(pairs(5)).count()).isEqualTo(160);
        assertThat(cached.join(cached).count()).isEqualTo(160);
        assertThat(cached.union(cached.join(cached).mapValues(Pair::key)).count())
                .isEqualTo(200);
    }

    @Test
    void stepsThatKeepKeysSaveTheNextShuffleAndOthersDoNot() {
        PairDataset<Long, Long> sums = pairs(3).reduceByKey(Long::sum);

        assertThat(shuffles(sums.mapValues(n -> n)
                        .filter(pair -> true)
                        .flatMapValues(List::of)
                        .sample(1, 1)
                        .reduceByKey(Long::sum)
                        .groupByKey()))
                .isOne();
        assertThat(shuffles(sums.mapToPair(pair -> pair).reduceByKey(Long::sum)))
                .isEqualTo(2);
        assertThat(shuffles(sums.union(sums).reduceByKey(Long::sum, 6))).isEqualTo(2);
        assertThat(shuffles(sums.coalesce(2).reduceByKey(Long::sum))).isEqualTo(3);
        assertThat(shuffles(sums.distinct().reduceByKey(Long::sum))).isEqualTo(3);
        assertThat(shuffles(pairs(3).partitionBy(3, (key, count) -> 0).groupByKey()))
                .isEqualTo(2);
        assertThat(shuffles(sums.mapValues(n -> n)
                        .needing(Needs.ONE_CORE.withCores(2))
                        .groupByKey()))
                .isEqualTo(2);
        assertThat(shuffles(sums.checkpoint().groupByKey())).isZero();
        assertThat(sums.groupByKey().count()).isEqualTo(10);
    }

    @Test
    void anotherKeyStrategyShufflesAgain() {
        KeyStrategy<Long> parity = key -> key % 2;
        PairDataset<Long, Long> byContent = pairs(3).partitionBy(3);
        PairDataset<Long, Long> byParity = pairs(3).withKeyStrategy(parity).partitionBy(3);

        assertThat(byContent.withKeyStrategy(parity).groupByKey().count()).isEqualTo(2);
        assertThat(byContent.join(byParity).count()).isEqualTo(800);
        assertThat(shuffles(byContent.join(byParity))).isEqualTo(3);
        assertThat(shuffles(byParity.groupByKey())).isOne();
    }

    @Test
    void keyThatWasChangedSinceItsShuffleIsRefused() {
        PairDataset<long[], Long> changed = cluster.range(40, 2)
                .mapToPair(n -> new Pair<>(new long[] {n}, n))
                .partitionBy(2)
                .filter(pair -> (pair.key()[0] = 0) == 0);

        assertThatThrownBy(() -> changed.groupByKey().count()).hasMessageContaining("equal keys might not meet");
        assertThat(changed.mapToPair(pair -> pair).groupByKey().count()).isOne();
    }

    @Test
    void tasksThatReadInPlaceReportHowTheyHash() throws Exception {
        PairDataset<LocalDate, Long> days = cluster.range(40, 2)
                .mapToPair(n -> new Pair<>(LocalDate.ofEpochDay(n % 10), 1L))
                .partitionBy(4)
                .cache();

        assertThat(days.join(days.reduceByKey(Long::sum)).values().collect())
                .isEqualTo(Collections.nCopies(40, new Pair<>(1L, 4L)));
        for (Dataset<?> inPlace : List.of(days.join(days), days.groupByKey())) {
            assertThat(days.session
                            .driver()
                            .submit(ActionPlans.count(inPlace).job())
                            .get()
                            .updates())
                    .hasSize(1);
        }
    }

    @Test
    void reportsThatDifferFailTheJob() {
        Dataset<Long> tasks = cluster.range(2, 2);
        InPlace<Object> place =
                tasks.session.plan(tasks.options, planner -> InPlace.plan(tasks.session, planner, null, 2));

        try {
            assertThatThrownBy(() -> tasks.foreach(n -> place.hashings().add(Map.of("com.acme.Key", "way " + n))))
                    .hasMessageContainingAll("com.acme.Key cannot be a key", "way 0", "way 1");
        } finally {
            Reference.reachabilityFence(place);
        }
    }

    @Test
    void stepsBeforeAKeyedStepThatIsUsedTwiceRunOnce() {
        LongAccumulator calls = cluster.longAccumulator("calls");
        PairDataset<Long, Integer> sizes = pairs(3).partitionBy(3)
                .mapValues(n -> {
                    calls.add(1);
                    return n;
                })
                .groupByKey()
                .mapValues(List::size);

        assertThat(sizes.join(sizes).count()).isEqualTo(10);
        assertThat(calls.value()).isEqualTo(40);
    }

    @Test
    void longLoopOfKeyedStepsNeitherNestsWithoutEndNorRepeatsItsWork() {
        PairDataset<Long, Long> chain = pairs(2).reduceByKey(Long::sum);
        PairDataset<Long, Long> diamonds = chain;
        for (int round = 0; round < 400; round++) {
            chain = chain.mapValues(n -> n + 1).reduceByKey(Long::sum);
        }
        for (int round = 0; round < 40; round++) {
            diamonds = diamonds.join(diamonds).mapValues(both -> both.key() + 1);
        }

        assertThat(chain.values().reduce(Long::sum)).isEqualTo(780 + 4000);
        assertThat(diamonds.values().reduce(Long::sum)).isEqualTo(780 + 400);
    }

    @Test
    void loopOfJoinsUnionsAndReductionsKeepsItsPartitions() {
        PairDataset<Long, Long> edges = pairs(4);
        PairDataset<Long, Long> labels = pairs(4);
        for (int round = 0; round < 16; round++) {
            labels = edges.join(labels).mapToPair(Pair::value).union(labels).reduceByKey(Math::min);
            assertThat(labels.partitions()).isEqualTo(4);
        }
    }

    @Test
    void fewLargePartitionsAreSpreadOverTheClusterAndSmallOnesAreNot() {
        try (Dispatchery large = Dispatchery.builder().cores(16).start()) {
            assertThat(large.range(10_000_000, 2).distinct().partitions()).isEqualTo(16);
            assertThat(large.range(Long.MAX_VALUE, 2).distinct().partitions()).isEqualTo(64);
            assertThat(large.range(100, 2).distinct().partitions()).isEqualTo(2);
            assertThat(large.range(100, 50).distinct().partitions()).isEqualTo(50);
            assertThat(large.range(10_000_000, 2).repartition(1).distinct().partitions())
                    .isOne();

            PairDataset<Long, Long> table =
                    large.range(9, 1).zipWithIndex().partitionBy(1).cache();
            assertThat(large.range(10_000_000, 2).zipWithIndex().join(table).partitions())
                    .isEqualTo(16);
        }
    }
}
