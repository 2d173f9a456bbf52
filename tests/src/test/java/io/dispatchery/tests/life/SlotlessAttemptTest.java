package io.dispatchery.tests.life;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.task.AsyncTask;
import io.dispatchery.api.task.Task;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.tests.support.Kind;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Attempts that need no core, on an executor whose only slot is taken. */
class SlotlessAttemptTest {
    private static final int MANY = 2_000;

    private final CompletableFuture<byte[]> released = new CompletableFuture<>();
    private final ExecutorService host = Executors.newSingleThreadExecutor();
    private final Dispatchery.Builder builder = Dispatchery.builder().cores(1);
    private Dispatchery cluster;

    @AfterEach
    void close() {
        released.complete(Kind.NOTHING);
        cluster.close();
        host.shutdown();
    }

    private JobHandle submitBehindABusySlot(int partitions, Task task) throws InterruptedException {
        CountDownLatch busy = new CountDownLatch(1);
        Kind holder = new Kind("holder", context -> {
            busy.countDown();
            return released.get();
        });
        Kind slotless = new Kind("slotless", task);
        cluster = builder.plugin(holder).plugin(slotless).start();
        var unused = cluster.driver().submit(JobSpec.of(holder.stage(1)));
        busy.await();
        return cluster.driver().submit(JobSpec.of(slotless.stage(partitions).withNeeds(Needs.ONE_CORE.withCores(0))));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tasksThatBlockAllRunAtOnce(boolean lent) throws Exception {
        if (lent) {
            builder.plugin(ExecutorBackend.lending(host));
        }
        CountDownLatch together = new CountDownLatch(20);

        JobHandle job = submitBehindABusySlot(20, context -> {
            together.countDown();
            together.await();
            return Kind.NOTHING;
        });

        assertThat(job.get().results()).hasSize(20);
    }

    @Test
    void killInterruptsEachTaskThatBlocks() throws Exception {
        CountDownLatch started = new CountDownLatch(20);
        CountDownLatch ended = new CountDownLatch(20);
        JobHandle job = submitBehindABusySlot(20, context -> {
            context.onCompletion(ended::countDown);
            started.countDown();
            return released.get();
        });
        started.await();

        job.cancel(true);

        ended.await();
        assertThatThrownBy(job::get).isInstanceOf(CancellationException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void asynchronousTasksStartAndEndOnAFewThreads(boolean killed) throws Exception {
        Queue<CompletableFuture<byte[]>> waiting = new ConcurrentLinkedQueue<>();
        CountDownLatch started = new CountDownLatch(MANY);
        CountDownLatch ended = new CountDownLatch(MANY);
        Set<Thread> inUserCode = ConcurrentHashMap.newKeySet();
        AtomicInteger mostThreads = new AtomicInteger();
        Runnable work = () -> {
            inUserCode.add(Thread.currentThread());
            LockSupport.parkNanos(200_000);
            mostThreads.accumulateAndGet(inUserCode.size(), Math::max);
            inUserCode.remove(Thread.currentThread());
        };
        JobHandle job = submitBehindABusySlot(MANY, (AsyncTask) context -> {
            CompletableFuture<byte[]> result = new CompletableFuture<>();
            context.onKill(work);
            context.onCompletion(ended::countDown);
            context.onCompletion(work::run);
            work.run();
            waiting.add(result);
            started.countDown();
            return result;
        });
        started.await();

        if (killed) {
            job.cancel(true);
        } else {
            waiting.forEach(result -> result.complete(Kind.NOTHING));
            assertThat(job.get().results()).hasSize(MANY);
        }

        ended.await();
        // A kill that finds its attempt still starting has a thread of its own.
        assertThat(mostThreads.get()).isLessThanOrEqualTo(8);
    }
}
