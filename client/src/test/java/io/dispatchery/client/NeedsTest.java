package io.dispatchery.client;

import static io.dispatchery.client.OnLocalCluster.task;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.Needs;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What the tasks of a dataset's job get, when needs are given to the job or to one step. */
class NeedsTest {
    private static final Needs GPU = Needs.ONE_CORE.withResource("gpu", 1);
    private static final JobOptions ON_GPU = JobOptions.defaults().needs(GPU);
    private static final JobOptions NAMED = JobOptions.defaults().name("later");

    private static Dispatchery cluster;
    private static volatile CountDownLatch members;

    @BeforeAll
    static void start() {
        cluster = Dispatchery.builder()
                .cores(2)
                .set("executor.resources", "gpu=0,1")
                .set("executor.labels", "zone=a")
                .set("placement.timeout", "1ms")
                .start();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    private static long gpus() {
        return task().resources("gpu").size();
    }

    private static long onGpu(long value) {
        assertThat(gpus()).isOne();
        return value;
    }

    private static Dataset<Long> held() {
        return cluster.range(1, 1).map(n -> gpus());
    }

    private static PairDataset<Integer, Long> keyed(Dataset<Long> values) {
        return values.mapToPair(n -> new Pair<>(0, n));
    }

    private static Needs zone(String name) {
        return Needs.ONE_CORE.withLabel("zone", name);
    }

    @Test
    void jobHasTheNeedsOfBothSides() {
        assertThat(held().union(held().with(ON_GPU)).collect()).containsExactly(1L, 1L);
        assertThat(keyed(held()).union(keyed(held().with(ON_GPU))).collect())
                .containsExactly(new Pair<>(0, 1L), new Pair<>(0, 1L));
        assertThat(keyed(held()).join(keyed(held().with(ON_GPU))).collect())
                .containsExactly(new Pair<>(0, new Pair<>(1L, 1L)));
        assertThatThrownBy(held().union(held().with(JobOptions.defaults().label("zone", "b")))::count)
                .hasMessageContaining("zone=b");
    }

    @Test
    void laterOptionsKeepEarlierNeeds() {
        Dataset<Long> later = held().with(ON_GPU).with(NAMED).repartition(1);
        assertThat(later.map(n -> List.of(n, gpus())).collect()).containsExactly(List.of(1L, 1L));

        JobOptions gang = JobOptions.defaults().needs(Needs.ONE_CORE.asGang());
        assertThatThrownBy(cluster.range(3, 3).with(gang).with(NAMED)::count).hasMessageContaining("gang");
    }

    @Test
    void largerAmountWinsAndDefaultCoreIsNoNeed() {
        JobOptions none = JobOptions.defaults().cores(0);
        Needs large = Needs.ONE_CORE.withCores(2).withResource("gpu", 2);

        assertThat(ON_GPU.keeping(NAMED.needs(large)).needs()).isEqualTo(large);
        assertThat(NAMED.needs(large).keeping(ON_GPU).needs()).isEqualTo(large);
        assertThat(none.keeping(ON_GPU).needs()).isEqualTo(GPU.withCores(0));
        assertThat(NAMED.keeping(none).needs()).isEqualTo(Needs.ONE_CORE);
    }

    @Test
    void needsOfAStepReachOnlyItsStage() {
        List<List<Long>> seen = held().repartition(1)
                .map(before -> List.of(before, gpus()))
                .needing(GPU)
                .repartition(1)
                .map(two -> List.of(two.get(0), two.get(1), gpus()))
                .collect();

        assertThat(seen).containsExactly(List.of(0L, 1L, 0L));
        assertThat(keyed(held()).join(keyed(held()).needing(GPU)).collect())
                .containsExactly(new Pair<>(0, new Pair<>(0L, 1L)));
    }

    @Test
    void stepAddsToItsOwnNeedsAndToThoseOfTheJob() {
        assertThat(held().needing(GPU).needing(zone("a")).collect()).containsExactly(1L);
        assertThat(held().needing(zone("a")).with(ON_GPU).take(1)).containsExactly(1L);
    }

    @Test
    void shuffleHasItsNeedsOnBothSides() {
        assertThat(keyed(cluster.range(4, 2))
                        .reduceByKey((a, b) -> onGpu(a + b))
                        .needing(GPU)
                        .collect())
                .containsExactly(new Pair<>(0, 6L));
        assertThat(held().distinct().needing(GPU).collect()).containsExactly(1L);
    }

    @Test
    void sortSamplesWithTheNeedsOfTheStepsThatItRuns() {
        Dataset<Long> numbers = cluster.range(100, 2);

        assertThat(numbers.mapToPair(n -> new Pair<>(onGpu(-n), n))
                        .needing(GPU)
                        .sortByKey()
                        .map(pair -> List.of(pair.value(), gpus()))
                        .take(1))
                .containsExactly(List.of(99L, 0L));
        assertThat(numbers.mapToPair(n -> new Pair<>(n, n))
                        .sortByKey((a, b) -> Long.compare(onGpu(b), a))
                        .needing(GPU)
                        .take(1))
                .containsExactly(new Pair<>(99L, 99L));
    }

    @Test
    void cacheIsWrittenWithTheNeedsAndReadWithout() {
        Dataset<Long> cached = held().needing(GPU).cache();

        assertThat(cached.map(n -> List.of(n, gpus())).collect()).containsExactly(List.of(1L, 0L));
        assertThatThrownBy(() -> cached.needing(GPU)).hasMessageContaining("before cache()");
        assertThat(cached.uncache().collect()).containsExactly(1L);
    }

    @Test
    void unionOfAnyWidthHasTheNeedsOfItsBranches() {
        Dataset<Long> ofBranch = held().needing(GPU);
        Dataset<Long> ofInnerUnion = held().union(held()).needing(GPU);
        for (int width = 2; width <= 40; width++) {
            ofBranch = held().union(ofBranch);
            ofInnerUnion = ofInnerUnion.union(held());
            if (width == 2 || width == 40) {
                assertThat(ofBranch.collect()).hasSize(width).containsOnly(1L);
                assertThat(ofInnerUnion.collect()).hasSize(width + 1).containsOnly(1L);
            }
        }
    }

    @Test
    void takeRunsAWholeGang() {
        members = new CountDownLatch(2);
        Dataset<Boolean> met = cluster.range(2, 2).map(n -> {
            members.countDown();
            return members.await(1, TimeUnit.MINUTES);
        });

        assertThat(met.needing(Needs.ONE_CORE.asGang()).take(1)).containsExactly(true);
    }

    @Test
    void twoValuesOfOneLabelAreRefused() {
        JobOptions inA = JobOptions.defaults().needs(zone("a"));
        JobOptions inB = JobOptions.defaults().needs(zone("b"));
        List<Runnable> conflicts = List.of(
                () -> held().with(inA).with(inB),
                () -> held().with(inA).union(held().with(inB)),
                () -> keyed(held().with(inA)).join(keyed(held().with(inB))),
                () -> held().needing(zone("a")).needing(zone("b")),
                () -> held().needing(zone("a")).with(inB).count(),
                () -> held().needing(zone("a")).map(n -> n).needing(zone("b")).count(),
                () -> held().needing(zone("a")).union(held().needing(zone("b"))).count());

        for (Runnable conflict : conflicts) {
            assertThatThrownBy(conflict::run)
                    .isExactlyInstanceOf(DispatcheryException.class)
                    .hasMessageContainingAll("zone=a", "zone=b", "needing");
        }
    }
}
