package io.dispatchery.examples.threads;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.testkit.contract.ExecutorBackendContract;
import org.junit.jupiter.api.Test;

class FreshThreadsTest extends ExecutorBackendContract {
    @Override
    protected ExecutorBackend.Provider provider() {
        return new FreshThreadsProvider();
    }

    @Test
    void attemptsOfOneSlotShareNoThreadLocal() throws Exception {
        try (Dispatchery cluster = Dispatchery.builder()
                .backend("process")
                .executors(1)
                .cores(1)
                .set("executor.backend", "fresh-threads")
                .start()) {
            assertEquals(1, cluster.submit(() -> Visits.next()).get());
            assertEquals(1, cluster.submit(() -> Visits.next()).get());
        }
    }

    private static final class Visits {
        private static final ThreadLocal<Integer> COUNT = ThreadLocal.withInitial(() -> 0);

        static int next() {
            COUNT.set(COUNT.get() + 1);
            return COUNT.get();
        }
    }
}
