package io.dispatchery.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.JobOptions;
import io.dispatchery.tests.support.Processes;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;

/** A caller or a task uses up the stack or the heap of the JVM that the driver is in. */
class ExhaustedHostTest {
    @SuppressWarnings("InfiniteRecursion")
    private static void recurse(Dispatchery cluster) throws Exception {
        cluster.submit(() -> 1).get();
        recurse(cluster);
    }

    @Test
    void callerThatOverflowsItsStackGetsTheErrorAndOthersGoOn() throws Exception {
        try (Dispatchery cluster = Dispatchery.builder().cores(2).start()) {
            for (int trial = 0; trial < 8; trial++) {
                CompletableFuture<Throwable> thrown = new CompletableFuture<>();
                Runnable caller = () -> {
                    try {
                        recurse(cluster);
                    } catch (Throwable e) {
                        thrown.complete(e instanceof ExecutionException ? e.getCause() : e);
                    }
                };
                new Thread(null, caller, "caller", (200 + 4 * trial) << 10).start();

                assertThat(thrown.get()).isInstanceOf(StackOverflowError.class);
                assertThat(cluster.submit(() -> 42).get()).isEqualTo(42);
            }
        }
    }

    @Test
    void localTaskThatFillsTheHeapFailsAloneAndDeadlinesStillFire() throws Exception {
        Processes.runInHeap("48m", FullHeap.class);
    }

    public static final class FullHeap {
        private FullHeap() {}

        public static void main(String[] arguments) throws Exception {
            try (Dispatchery cluster =
                    Dispatchery.builder().cores(2).set("task.failures", "1").start()) {
                for (int round = 0; round < 3; round++) {
                    assertDeadlineFires(cluster);
                    Job<Object> hog = cluster.submit(() -> {
                        Object[] chain = null;
                        while (true) {
                            chain = new Object[] {chain};
                        }
                    });
                    awaitEnd(hog);
                    assertThatThrownBy(hog::get).hasRootCauseInstanceOf(OutOfMemoryError.class);
                }
                assertDeadlineFires(cluster);
            }
        }

        private static void awaitEnd(Job<?> job) throws InterruptedException {
            while (true) {
                try {
                    job.get();
                    return;
                } catch (ExecutionException ended) {
                    return;
                } catch (OutOfMemoryError alsoHere) {
                    // This thread shares the heap.
                }
            }
        }

        private static void assertDeadlineFires(Dispatchery cluster) {
            JobOptions brief = JobOptions.defaults().deadline(Duration.ofMillis(150));
            assertThatThrownBy(cluster.submit(() -> new CompletableFuture<>().get(), brief)::get)
                    .hasMessageContaining("deadline");
        }
    }
}
