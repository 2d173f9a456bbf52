package io.dispatchery.tests.graphs;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Ref;
import io.dispatchery.tests.support.Gate;
import io.dispatchery.tests.support.Processes;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Subtasks and captured refs on two processes of one slot each. */
class SubtasksOnProcessesTest {
    private static Dispatchery shared;

    @TempDir
    Path directory;

    @BeforeAll
    static void start() {
        shared = Processes.builder(2).set("executor.waiting.max", "200").start();
    }

    @AfterAll
    static void stop() {
        shared.close();
    }

    @Test
    @Tag("large")
    void mergeSortOfDepth12Ends() throws Exception {
        Recursions.checkSortOfDepth12(shared);
    }

    @Test
    @Tag("large")
    void fibonacciOf20Ends() throws Exception {
        Dispatchery cluster = shared;

        assertThat(cluster.compute(() -> Recursions.fib(cluster, 20)).get()).isEqualTo(6_765);
    }

    @Test
    void largeValuesReachTheTasksThatCaptureOrMakeThem() {
        Dispatchery cluster = shared;
        Ref<long[]> table = cluster.compute(() -> LongStream.range(0, 100_000).toArray());

        List<Long> sums = cluster.range(4, 4)
                .map(n -> table.get()[7] + cluster.compute(table, long[]::clone).get()[n.intValue()])
                .collect();

        assertThat(sums).containsExactly(7L, 8L, 9L, 10L);
    }

    @Test
    void recursionEndsThoughAnExecutorIsKilledInItsMiddle() throws Exception {
        Dispatchery cluster = shared;
        Gate killed = Gate.in(directory, "killed");

        assertThat(cluster.compute(() -> countLeaves(cluster, 6, 0, killed)).get())
                .isEqualTo(64);
        assertThat(killed.isOpen()).isTrue();
    }

    private static int countLeaves(Dispatchery cluster, int depth, int index, Gate killed) throws Exception {
        if (depth == 0) {
            if (index == 32 && killed.open()) {
                Runtime.getRuntime().halt(1);
            }
            return 1;
        }
        Ref<Integer> left = cluster.compute(() -> countLeaves(cluster, depth - 1, 2 * index, killed));
        Ref<Integer> right = cluster.compute(() -> countLeaves(cluster, depth - 1, 2 * index + 1, killed));
        return cluster.compute(left, right, Integer::sum).get();
    }
}
