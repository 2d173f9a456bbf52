package io.dispatchery.tests.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.Broadcast;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.tests.support.Processes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Broadcasts and old functions that are large beside the heaps of the driver and its executors. */
@Tag("large")
class LargeSharedValuesTest {
    @Test
    void broadcastOfHalfTheHeapNeedsNoSecondCopyOnEitherSide() throws Exception {
        Processes.runInHeap("96m", HalfTheHeap.class);
    }

    public static final class HalfTheHeap {
        private HalfTheHeap() {}

        public static void main(String[] arguments) throws Exception {
            long[] numbers = new long[6 << 20];
            Arrays.setAll(numbers, i -> i);
            try (Dispatchery cluster =
                            Processes.builder(1).set("executor.memory", "96m").start();
                    Broadcast<long[]> table = cluster.broadcast(numbers)) {
                assertThat(cluster.submit(() -> Arrays.hashCode(table.value())).get())
                        .isEqualTo(Arrays.hashCode(numbers));
            }
        }
    }

    @Test
    void broadcastThatCannotFitIsRefusedByNameAndCostsNoExecutor() throws Exception {
        try (Dispatchery cluster = Processes.builder(1)
                .set("executor.memory", "48m")
                .set("task.failures", "1")
                .start()) {
            List<long[]> smallObjects = new ArrayList<>();
            IntStream.range(0, 2_500_000).forEach(i -> smallObjects.add(new long[1]));

            for (Object value : List.of(new byte[64 << 20], new byte[45 << 20], smallObjects)) {
                try (Broadcast<Object> table = cluster.broadcast(value)) {
                    assertThatThrownBy(cluster.submit(() -> table.value() != null)::get)
                            .hasMessageContainingAll("broadcast ", "MiB encoded", "executor.memory");
                }
            }
            assertThat(cluster.submit(() -> Processes.task().executorId()).get())
                    .isEqualTo("1");
        }
    }

    @Test
    void iterationKeepsItsOldRoundsOffTheHeapsAndRecoversFromThem() throws Exception {
        Processes.runInHeap("64m", Iteration.class);
    }

    /** Each round has a model in its function, one in its records and one in a broadcast: 200 MB in all. */
    public static final class Iteration {
        private static final int ROUNDS = 130;

        private Iteration() {}

        private static long[] model(long value) {
            long[] model = new long[64_000];
            model[model.length - 1] = value;
            return model;
        }

        private static long valueOf(long[] model) {
            return model[model.length - 1];
        }

        public static void main(String[] arguments) throws Exception {
            try (Dispatchery cluster =
                    Processes.builder(1).set("executor.memory", "48m").start()) {
                Dataset<Long> current = cluster.range(1, 1).cache();
                for (int round = 0; round < ROUNDS; round++) {
                    long[] captured = model(round);
                    try (Broadcast<long[]> shared = cluster.broadcast(model(1_000))) {
                        Dataset<Long> next = current.map(n -> n + valueOf(captured) + valueOf(shared.value()))
                                .union(cluster.parallelize(List.of(model(1_000_000)), 1)
                                        .map(Iteration::valueOf))
                                .repartition(1)
                                .mapPartitions(
                                        two -> List.of(two.next() + two.next()).iterator())
                                .cache();
                        next.count();
                        current.uncache();
                        current = next;
                    }
                }
                ProcessHandle executor = Processes.of(cluster, "1");
                executor.destroyForcibly();
                Processes.awaitEnd(executor);

                assertThat(current.collect()).containsExactly(1_001_000L * ROUNDS + ROUNDS * (ROUNDS - 1) / 2);
                assertThat(cluster.submit(() -> Processes.task().executorId()).get())
                        .isEqualTo("2");
            }
        }
    }
}
