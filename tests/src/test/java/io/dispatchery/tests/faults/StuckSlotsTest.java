package io.dispatchery.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.tests.support.Kind;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What an attempt holds while it ignores its kill, in the host's JVM, is of no use to the jobs that wait. */
class StuckSlotsTest {
    private static final Needs ONE = Needs.ONE_CORE;
    private static final Needs GPU = ONE.withResource("gpu", 1);

    private final CompletableFuture<byte[]> released = new CompletableFuture<>();
    private volatile CountDownLatch started;
    private final Kind stubborn = new Kind("stubborn", context -> {
        started.countDown();
        return released.join();
    });
    private final Dispatchery cluster = Dispatchery.builder()
            .cores(2)
            .set("executor.resources", "gpu=0")
            .set("task.kill.grace", "50ms")
            .set("placement.timeout", "100ms")
            .plugin(stubborn)
            .plugin(ExecutorBackend.lending(work -> new Thread(work).start()))
            .start();

    @AfterEach
    void close() {
        released.complete(Kind.NOTHING);
        cluster.close();
    }

    private JobHandle submit(int partitions, Needs needs) {
        return cluster.driver().submit(JobSpec.of(stubborn.stage(partitions).withNeeds(needs)));
    }

    private void jam(int attempts, Needs needs) throws InterruptedException {
        started = new CountDownLatch(attempts);
        JobHandle job = submit(attempts, needs);
        started.await();
        job.cancel(true);
    }

    private static void assertGivenUp(JobHandle job) {
        assertThatThrownBy(job::get).hasMessageContainingAll("a slot is stuck", "placement.timeout");
    }

    @Test
    void oneAttemptMayHoldAllCores() throws Exception {
        jam(1, ONE.withCores(2));

        assertGivenUp(submit(1, ONE));
    }

    @Test
    void coresThatAreLeftMayBeTooFew() throws Exception {
        jam(1, ONE);

        assertGivenUp(submit(1, ONE.withCores(2)));
        assertGivenUp(submit(2, ONE.asGang()));
    }

    @Test
    void resourcesAreHeldToo() throws Exception {
        jam(1, GPU);

        assertGivenUp(submit(1, GPU));
    }

    @Test
    void attemptsThatTookNoCoreHoldNone() throws Exception {
        jam(2, ONE.withCores(0));
        JobHandle healthy = submit(3, ONE);

        // This one comes later, so when it is given up the other has waited longer.
        assertGivenUp(submit(1, ONE.withCores(3)));
        assertThat(healthy.explain()).contains("running", "a slot is stuck");
        released.complete(Kind.NOTHING);
        assertThat(healthy.get().results()).hasSize(3);
    }
}
