package io.dispatchery.tests.blocks;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Pair;
import io.dispatchery.client.PairDataset;
import io.dispatchery.tests.support.Await;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shuffles and caches that are far smaller than their partition count, or far larger than the heap. */
@Tag("large")
class SizesTest {
    @TempDir
    Path directory;

    @Test
    void fewRecordsAmongManyReducersAllArrive() throws Exception {
        try (Rig rig = new Rig("local", directory)) {
            for (int reducers : new int[] {1999, 2000, 2001, 10_000}) {
                assertThat(Rig.records(rig.cluster.range(10, 3))
                                .partitionBy(reducers)
                                .map(Rig::checked)
                                .collect())
                        .containsExactlyInAnyOrderElementsOf(
                                LongStream.range(0, 10).boxed().toList());
            }
        }
    }

    @Test
    void shuffleOfNoRecordsOrNoPartitionsIsEmpty() throws Exception {
        try (Rig rig = new Rig("local", directory)) {
            for (int maps : new int[] {0, 3}) {
                PairDataset<Long, byte[]> nothing = Rig.records(rig.cluster.range(0, maps));
                assertThat(nothing.collect()).isEmpty();
                assertThat(nothing.partitionBy(4).collect()).isEmpty();
                assertThat(nothing.sortByKey().collect()).isEmpty();
                assertThat(nothing.groupByKey().count()).isZero();
            }
        }
    }

    @Test
    void blockLargerThanTheHeapIsShuffledCachedAndReadRemotely() throws Exception {
        assertCarriesOneBlock(80L << 20, "48m");
    }

    @Test
    void blockOfTwoAndAHalfGibibytesIsShuffledCachedAndReadRemotely() throws Exception {
        assertCarriesOneBlock(2560L << 20, "256m");
    }

    @Test
    void slowReducersOfManyMapsNeedLittleMemory() throws Exception {
        assertSlowReducersCope(100, 5_000);
    }

    @Test
    void slowReducersOfAThousandMapsNeedLittleMemory() throws Exception {
        assertSlowReducersCope(1000, 10_000);
    }

    private void assertCarriesOneBlock(long bytes, String heap) throws Exception {
        long count = bytes / Rig.RECORD_BYTES;
        File started = directory.resolve("started").toFile();
        try (Rig rig = new Rig("process", directory, "executor.memory=" + heap, "block.compression=off")) {
            PairDataset<Long, byte[]> cached =
                    Rig.records(rig.cluster.range(count, 1)).partitionBy(1).cache();
            assertThat(cached.count()).isEqualTo(count);
            assertThat(rig.blockFiles()).anyMatch(block -> block.length() > bytes);

            // The two readers wait for each other, so one of them is not on the holder.
            List<Long> sums = cached.union(cached)
                    .mapPartitions(records -> {
                        int own = TaskContext.current().orElseThrow().partition();
                        new File(started + "-" + own).createNewFile();
                        Await.until(new File(started + "-" + (1 - own))::exists, "the other reader");
                        long sum = 0;
                        while (records.hasNext()) {
                            sum += Rig.checked(records.next());
                        }
                        return List.of(sum).iterator();
                    })
                    .collect();

            assertThat(sums).containsExactly(Rig.sumBelow(count), Rig.sumBelow(count));
            cached.uncache();
            assertNothingFailed(rig);
            assertThat(rig.attempts(AttemptStatus.SUCCEEDED))
                    .anyMatch(ended -> ended.metrics().get(Metric.BYTES_IN) > bytes)
                    .anyMatch(ended -> ended.metrics().get(Metric.BYTES_OUT) > bytes);
        }
    }

    private void assertSlowReducersCope(int maps, int recordsEach) throws Exception {
        long count = (long) maps * recordsEach;
        try (Rig rig = new Rig(
                "process",
                directory,
                "executor.cores=4",
                "executor.memory=64m",
                "executor.java.options=-XX:MaxDirectMemorySize=64m -XX:+ExitOnOutOfMemoryError",
                "block.compression=off")) {
            Dataset<Long> numbers =
                    Rig.records(rig.cluster.range(count, maps)).partitionBy(8).map(SizesTest::slowly);

            assertThat(numbers.reduce(Long::sum)).isEqualTo(Rig.sumBelow(count));
            assertNothingFailed(rig);
        }
    }

    private static long slowly(Pair<Long, byte[]> record) throws InterruptedException {
        if (record.key() % 1000 == 0) {
            Thread.sleep(10);
        }
        return Rig.checked(record);
    }

    private static void assertNothingFailed(Rig rig) throws InterruptedException {
        rig.assertHealthy();
        assertThat(rig.heard(Event.ExecutorRemoved.class)).isEmpty();
        assertThat(rig.attempts(AttemptStatus.FAILED)).isEmpty();
        assertThat(rig.attempts(AttemptStatus.INPUT_LOST)).isEmpty();
    }
}
