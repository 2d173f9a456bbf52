package io.dispatchery.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.Needs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Spliterator;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StreamTest extends OnLocalCluster {
    private static final AtomicInteger MAPPED = new AtomicInteger();
    private static final CountDownLatch STARTED = new CountDownLatch(1);
    private static final CountDownLatch KILLED = new CountDownLatch(1);

    private static List<Long> numbers(int count) {
        return LongStream.range(0, count).boxed().toList();
    }

    @Test
    void recordsComeInOrderAndAccumulatorsCountThemOnce() {
        LongAccumulator seen = cluster.longAccumulator("seen");
        Dataset<Long> numbers = cluster.range(100_000, 50).map(n -> {
            seen.add(1);
            return n;
        });

        assertThat(numbers.stream().toList().equals(numbers(100_000))).isTrue();
        assertThat(seen.value()).isEqualTo(100_000);
        assertThat(cluster.parallelize(Arrays.asList(null, "a", null), 9).stream())
                .containsExactly(null, "a", null);
    }

    @Test
    void shufflesRunOnceAlsoBehindACacheThatTheStreamFills() {
        MAPPED.set(0);
        Dataset<Long> shuffled = cluster.range(1000, 4)
                .map(n -> {
                    MAPPED.incrementAndGet();
                    return n;
                })
                .repartition(40);

        assertThat(shuffled.stream().count()).isEqualTo(1000);
        assertThat(shuffled.cache().map(n -> n).cache().stream().count()).isEqualTo(1000);
        assertThat(MAPPED).hasValue(2000);
    }

    @Test
    void readerMayRunOtherJobsAndCloseKillsTheRoundThatRuns() throws InterruptedException {
        Stream<Long> stream = cluster
                .range(1_000_000, 1_000_000)
                .map(n -> {
                    if (n == 2) {
                        task().onCompletion(KILLED::countDown);
                        STARTED.countDown();
                        KILLED.await();
                    }
                    return n;
                })
                .stream();
        Iterator<Long> records = stream.iterator();

        assertThat(records.next()).isZero();
        STARTED.await();
        assertThat(cluster.range(5, 5).count()).isEqualTo(5);
        stream.close();
        KILLED.await();
        assertThatThrownBy(records::next).isInstanceOf(CancellationException.class);
    }

    @Test
    void failedAttemptAddsNoRecordAndAFailedJobIsNoEnd() {
        Dataset<Long> flaky = cluster.range(200_000, 2).map(n -> {
            if (n % 100_000 == 99_999 && task().attemptNumber() == 0) {
                throw new IllegalStateException("the first attempt fails after it has sent records");
            }
            return n;
        });
        assertThat(flaky.stream().toList().equals(numbers(200_000))).isTrue();

        Iterator<Long> failing =
                cluster.range(3, 3).map(n -> 2 / (2 - n)).stream().iterator();
        assertThat(List.of(failing.next(), failing.next())).containsExactly(1L, 2L);
        assertThatThrownBy(failing::hasNext)
                .isInstanceOf(JobFailedException.class)
                .hasCauseInstanceOf(ArithmeticException.class);
        assertThatThrownBy(failing::hasNext).isInstanceOf(CancellationException.class);
    }

    @Test
    void gangIsStreamed() {
        Needs gang = new Needs(0, Map.of(), Map.of(), true);

        assertThat(cluster.range(50, 2).needing(gang).stream().toList()).isEqualTo(numbers(50));
    }

    @Test
    void threadsMayReadInTurnButNotAtOnce() {
        try (Stream<Long> stream = cluster.range(3, 1).stream()) {
            Spliterator<Long> records = stream.spliterator();
            List<Long> read = new ArrayList<>();
            Runnable readOnAnotherThread = () -> CompletableFuture.runAsync(() -> records.tryAdvance(read::add))
                    .join();

            readOnAnotherThread.run();
            records.tryAdvance(record -> {
                read.add(record);
                assertThatThrownBy(readOnAnotherThread::run).hasMessageContaining("two threads");
            });
            records.forEachRemaining(read::add);

            assertThat(read).containsExactly(0L, 1L, 2L);
        }
        assertThat(cluster.range(10_000, 3).stream().parallel().toList()).isEqualTo(numbers(10_000));
    }
}
