package io.dispatchery.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.task.PermanentFailureException;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CheckpointTest extends OnLocalCluster {
    private static final AtomicInteger CALLS = new AtomicInteger();
    private static final CountDownLatch SLOW_STARTED = new CountDownLatch(1);
    private static final CountDownLatch FAST_ENDED = new CountDownLatch(1);

    @Test
    void lineageIsCutAlsoForACacheAndForDatasetsThatWereMadeBefore() {
        Dataset<Long> numbers = cluster.range(100_000, 3)
                .map(n -> {
                    CALLS.incrementAndGet();
                    return n;
                })
                .repartition(4)
                .cache();
        Dataset<Long> doubled = numbers.map(n -> 2 * n);
        numbers.checkpoint().checkpoint();

        assertThat(ActionPlans.count(doubled).job().last().inputs())
                .singleElement()
                .satisfies(cache -> assertThat(cache.stage().inputs()).isEmpty());
        assertThat(doubled.reduce(Long::sum)).isEqualTo(100_000L * 99_999);
        assertThat(numbers.uncache().union(numbers).count()).isEqualTo(200_000);
        assertThat(CALLS).hasValue(100_000);
    }

    @Test
    void stageThatReadsACheckpointKeepsIt() {
        Action<Long, Long> count = ActionPlans.count(cluster.range(10, 2).checkpoint());
        System.gc();

        assertThat(count.run()).isEqualTo(10);
    }

    @Test
    void failedCheckpointLeavesTheDatasetAsItWas() {
        Dataset<Long> numbers = cluster.range(2, 2).map(n -> 1 / (1 - n));

        assertThatThrownBy(numbers::checkpoint).hasCauseInstanceOf(ArithmeticException.class);
        assertThat(numbers.take(1)).containsExactly(1L);
    }

    @Test
    void droppedCheckpointFailsAJobEvenIfItsFunctionCatchesThat() {
        Dataset<Long> numbers = cluster.range(10, 2).checkpoint();
        numbers.dropCheckpoint();

        assertThatThrownBy(() -> numbers.mapPartitions(records -> {
                            try {
                                return records.hasNext() ? records : Collections.emptyIterator();
                            } catch (DispatcheryException e) {
                                return Collections.emptyIterator();
                            }
                        })
                        .count())
                .hasMessageContaining("checkpoint was dropped");
    }

    @Test
    void checkpointThatEndsLaterDoesNotReplaceTheFirst() throws Exception {
        Dataset<Boolean> wasSlow = cluster.range(1, 1).map(n -> {
            boolean slow = SLOW_STARTED.getCount() > 0;
            if (slow) {
                SLOW_STARTED.countDown();
                FAST_ENDED.await();
            }
            return slow;
        });
        CompletableFuture<Dataset<Boolean>> slow = CompletableFuture.supplyAsync(wasSlow::checkpoint);
        SLOW_STARTED.await();
        assertThat(wasSlow.checkpoint().collect()).containsExactly(false);
        FAST_ENDED.countDown();

        assertThat(slow.get().collect()).containsExactly(false);
    }

    @Test
    void droppedCheckpointFailsAJobAtItsFirstAttempt() {
        Dataset<Long> numbers = cluster.range(10, 1).checkpoint();
        numbers.dropCheckpoint();

        assertThatThrownBy(numbers::count)
                .hasMessageContaining("checkpoint was dropped")
                .cause()
                .isInstanceOf(PermanentFailureException.class)
                .hasMessageStartingWith("the records are gone");
    }
}
