package io.dispatchery.tests.blocks;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Processes;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An executor holds more blocks than its heap has room to describe. */
@Tag("large")
class ManyBlocksTest {
    @TempDir
    Path scratch;

    @Test
    void smallHeapWritesAndReadsTensOfThousands() throws Exception {
        shuffle(40_000, 1, "20m", "memory");
    }

    @ParameterizedTest
    @CsvSource({"150000, 1, 64m, memory", "200000, 2, 32m, memory", "100000, 2, 32m, shared"})
    void hundredsOfThousandsAreWrittenServedAndRemoved(int maps, int executors, String heap, String store)
            throws Exception {
        shuffle(maps, executors, heap, store);
    }

    private void shuffle(int maps, int executors, String heap, String store) throws Exception {
        try (Dispatchery cluster = Processes.builder(executors)
                .set("executor.memory", heap)
                .set("executor.java.options", Processes.QUICK_START + " -XX:+ExitOnOutOfMemoryError")
                .set("scratch.dir", scratch.toString())
                .set("store", store)
                .set("store.dir", scratch.toString())
                .start()) {
            assertThat(cluster.range(maps, maps)
                            .mapToPair(n -> new Pair<>(n % 2, 1L))
                            .reduceByKey(Long::sum, 2)
                            .collect())
                    .containsExactlyInAnyOrder(new Pair<>(0L, maps / 2L), new Pair<>(1L, maps / 2L));

            assertThat(cluster.driver().cluster().executors())
                    .as("the executors that it began with")
                    .allMatch(executor -> Integer.parseInt(executor.id()) <= executors);
            Await.until(() -> !hasBlocks(scratch.toFile()), "the removal of the blocks");
        }
    }

    private static boolean hasBlocks(File file) {
        if (file.getName().endsWith(".block")) {
            return true;
        }
        File[] children = file.listFiles();
        return children != null && Arrays.stream(children).anyMatch(ManyBlocksTest::hasBlocks);
    }
}
