package io.dispatchery.core.executor;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.metrics.Metric;
import org.junit.jupiter.api.Test;

class AttemptMetricsTest {
    @Test
    void ownThreadAndOthersCountAtOnceAndLoseNothing() throws Exception {
        AttemptMetrics metrics = new AttemptMetrics(true);
        Runnable count = () -> {
            for (int i = 0; i < 200_000; i++) {
                metrics.add(Metric.RECORDS_IN, 1);
            }
        };
        long now = System.nanoTime();
        metrics.threadStarted(now, now);
        Thread other = new Thread(count);
        other.start();
        count.run();
        other.join();
        assertThat(metrics.snapshotSoFar().get(Metric.RECORDS_IN)).isEqualTo(400_000);

        metrics.threadEnded(System.nanoTime());
        metrics.add(Metric.RECORDS_IN, 1);
        assertThat(metrics.snapshot(1, 0).get(Metric.RECORDS_IN)).isEqualTo(400_001);
    }
}
