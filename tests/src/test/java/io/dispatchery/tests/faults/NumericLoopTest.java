package io.dispatchery.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.tests.support.Processes;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A JVM that waits for a loop to reach a safepoint stops all its other threads, and so its heartbeats too. */
class NumericLoopTest {
    /** With these, the optimizing compiler has compiled a method by the time that a warm-up returns. */
    private static final String COMPILE_AT_ONCE = "-Xbatch -XX:-TieredCompilation -XX:CompileThreshold=2000";

    @ParameterizedTest
    @CsvSource({"1, ''", "2, ''", "1, -XX:+UseParallelGC", "1, -XX:+UseG1GC"})
    void nestedLoopOverIntsDoesNotStopItsExecutor(int cores, String collector) throws Exception {
        try (Dispatchery cluster = Processes.builder(1)
                .cores(cores)
                .set("executor.java.options", COMPILE_AT_ONCE + " " + collector)
                .start()) {
            assertThat(cluster.submit(NumericLoopTest::collectBesideALongLoop).get())
                    .isEqualTo("1");
        }
    }

    private static String collectBesideALongLoop() throws InterruptedException {
        for (int round = 0; round < 5_000; round++) {
            energy(new double[round % 20]);
        }
        double[] hoursOfWork = new double[2_000_000];
        CountDownLatch started = new CountDownLatch(1);
        Thread loop = new Thread(() -> {
            started.countDown();
            System.out.println(energy(hoursOfWork));
        });
        loop.setDaemon(true);
        loop.start();
        started.await();
        for (int round = 0; round < 3; round++) {
            System.gc();
        }
        return Processes.task().executorId();
    }

    private static double energy(double[] x) {
        double sum = 0;
        for (int i = 0; i < x.length; i++) {
            for (int j = 0; j < x.length; j++) {
                sum += 1 / Math.sqrt(1 + (x[i] - x[j]) * (x[i] - x[j]));
            }
        }
        return sum;
    }
}
