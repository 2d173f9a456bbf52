package io.dispatchery.client;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** What belongs to the driver is refused by its own name, with what to do instead. */
class CapturedHandlesTest {
    private static void assertRefused(Dispatchery cluster, Object handle, String remedy) {
        assertThatThrownBy(() -> cluster.range(1, 1).map(n -> handle.toString()).collect())
                .hasMessageContainingAll(handle.getClass().getName() + " cannot be serialized", "capture 1", remedy)
                .hasMessageNotContaining("transient");
    }

    @Test
    void handleOfTheDriverIsRefusedInATask() {
        try (Dispatchery cluster = Dispatchery.builder().backend("local").start()) {
            Dataset<Long> numbers = cluster.range(1, 1);
            assertRefused(cluster, numbers, "Join the two datasets");
            assertRefused(cluster, numbers.mapToPair(n -> new Pair<>(n, n)), "Join the two datasets");
            assertRefused(cluster, cluster.submit(() -> 1), "Get its result first");

            assertRefused(cluster, cluster.executorService(), "submit that from the driver");
            assertRefused(cluster, cluster.driver(), "Start jobs from the driver");
        }
    }
}
