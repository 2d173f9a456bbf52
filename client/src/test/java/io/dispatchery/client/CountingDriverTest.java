package io.dispatchery.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.job.Stage;
import io.dispatchery.task.result.ResultTask;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Accumulators in the stages that a host gives to {@code driver().submit}. */
@Timeout(120)
class CountingDriverTest extends OnLocalCluster {
    private interface Work extends Serializable {
        void run() throws Exception;
    }

    private Stage fiveTasks(Work work) {
        return ResultTask.stage(
                (context, serializer) -> {
                    work.run();
                    return new byte[0];
                },
                5,
                cluster.driver().serializer());
    }

    private JobHandle submit(Stage stage) {
        return cluster.driver().submit(JobSpec.of(stage));
    }

    @Test
    void updatesAreCountedOnceByTheTimeThatTheHandleSaysDone() throws Exception {
        LongAccumulator count = cluster.longAccumulator("count");
        Stage stage = fiveTasks(() -> count.add(1));

        submit(stage).get();
        assertThat(count.value()).isEqualTo(5);
        submit(stage).get(1, TimeUnit.MINUTES);
        assertThat(count.value()).isEqualTo(10);
        assertThat(submit(stage)
                        .toCompletableFuture()
                        .thenApply(result -> count.value())
                        .get())
                .isEqualTo(15);
        JobHandle polled = submit(stage);
        while (!polled.isDone()) {
            Thread.onSpinWait();
        }
        assertThat(count.value()).isEqualTo(20);

        polled.get();
        polled.toCompletableFuture().get();
        polled.acknowledgeUpdates();
        assertThat(polled.explain()).isEqualTo("succeeded");
        assertThat(count.value()).isEqualTo(20);
    }

    @Test
    void jobThatNobodyWaitsForIsCounted() {
        LongAccumulator count = cluster.longAccumulator("count");
        var unused = submit(fiveTasks(() -> count.add(1)));
        while (count.value() == 0 && !Thread.currentThread().isInterrupted()) {
            Thread.onSpinWait();
        }
        assertThat(count.value()).isEqualTo(5);
    }

    @Test
    void retriedAndRetainedStageCountsOnceForAllJobs() throws Exception {
        LongAccumulator count = cluster.longAccumulator("count");
        Stage stage = fiveTasks(() -> {
            count.add(1);
            if (task().attemptNumber() == 0) {
                throw new IllegalStateException("the first try");
            }
        });
        Lease lease = cluster.driver().retain(stage);
        JobHandle first = submit(stage);
        submit(stage).get();
        first.get();

        assertThat(submit(stage).get().updates()).isEmpty();
        assertThat(count.value()).isEqualTo(5);
        lease.close();
    }

    @Test
    void updatesUnderTheHostsOwnIdsAreLeftToIt() throws Exception {
        LongAccumulator count = cluster.longAccumulator("count");
        Stage stage = fiveTasks(() -> {
            count.add(1);
            task().accumulator(-7, () -> new byte[] {1}, bytes -> bytes);
        });
        Lease lease = cluster.driver().retain(stage);
        submit(stage).get();
        JobHandle second = submit(stage);

        assertThat(second.get().updates().get(0).updates())
                .filteredOn(update -> update.accumulatorId() == -7)
                .hasSize(5);
        second.acknowledgeUpdates();
        assertThat(submit(stage).get().updates()).isEmpty();
        assertThat(count.value()).isEqualTo(5);
        lease.close();
    }

    @Test
    void failuresAndCancellationsPassThroughAndCountNothing() {
        LongAccumulator count = cluster.longAccumulator("count");
        JobHandle failing = submit(fiveTasks(() -> {
            count.add(1);
            if (task().partition() == 4) {
                throw new IllegalStateException("no");
            }
        }));
        assertThatThrownBy(failing.toCompletableFuture()::get).hasCauseInstanceOf(JobFailedException.class);

        JobHandle endless = submit(fiveTasks(() -> new CountDownLatch(1).await()));
        CompletableFuture<JobResult> other = endless.toCompletableFuture();
        endless.toCompletableFuture().cancel(true);
        assertThat(endless.isCancelled()).isTrue();
        assertThat(other.handle((result, problem) -> other.isCancelled()).join())
                .isTrue();
        assertThat(count.value()).isZero();
    }

    @Test
    void mergeThatThrowsFailsTheJob() {
        Accumulator<Long, Long> broken = cluster.accumulator("broken", () -> 0L, Long::sum, (a, b) -> {
            throw new IllegalStateException("cannot merge");
        });
        JobHandle job = submit(fiveTasks(() -> broken.add(1L)));

        assertThatThrownBy(job::get)
                .hasCauseInstanceOf(JobFailedException.class)
                .hasRootCauseMessage("cannot merge");
        assertThatThrownBy(job.toCompletableFuture()::get).hasRootCauseMessage("cannot merge");
        assertThat(job.explain()).startsWith("failed");
    }

    @Test
    void noMethodFallsBackOnTheDefaultOfItsInterface() {
        assertThat(Driver.class.getMethods()).anyMatch(Method::isDefault);
        assertThat(CountingDriver.class.getMethods()).noneMatch(Method::isDefault);
        assertThat(SettlingHandle.class.getMethods())
                .noneMatch(method -> method.getDeclaringClass() == JobHandle.class);
    }
}
