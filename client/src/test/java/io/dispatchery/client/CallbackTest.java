package io.dispatchery.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

/** The threads that run what is chained on the futures of jobs. */
class CallbackTest extends OnLocalCluster {
    private static final Semaphore TASKS_MAY_END = new Semaphore(0);

    /** Chains the callback on so many jobs before any of them ends. It gets the job's number. */
    private List<CompletableFuture<Integer>> chain(int jobs, IntUnaryOperator callback) {
        List<CompletableFuture<Integer>> futures = new ArrayList<>();
        for (int i = 0; i < jobs; i++) {
            int number = i;
            Job<Integer> job = cluster.submit(() -> {
                TASKS_MAY_END.acquire();
                return number;
            });
            futures.add(job.toCompletableFuture().thenApply(callback::applyAsInt));
        }
        TASKS_MAY_END.release(jobs);
        return futures;
    }

    private static int sum(List<CompletableFuture<Integer>> futures) {
        return futures.stream().mapToInt(CompletableFuture::join).sum();
    }

    @Test
    void callbacksThatQueueForALockShareFewThreads() {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        Object log = new Object();

        assertThat(sum(chain(1_000, number -> {
                    threads.add(Thread.currentThread());
                    synchronized (log) {
                        LockSupport.parkNanos(500_000);
                    }
                    return 1;
                })))
                .isEqualTo(1_000);
        assertThat(threads).hasSizeLessThan(200);
    }

    @Test
    void callbacksThatWaitForJobsOfTheirOwnEndOnFewThreads() {
        AtomicInteger running = new AtomicInteger();
        AtomicInteger peak = new AtomicInteger();

        assertThat(sum(chain(2_000, number -> {
                    peak.accumulateAndGet(running.incrementAndGet(), Math::max);
                    int answer = cluster.submit(() -> 2).toCompletableFuture().join();
                    running.decrementAndGet();
                    return answer;
                })))
                .isEqualTo(4_000);
        assertThat(peak).hasValueLessThan(100);
    }

    @Test
    void jobCompletesWhileEveryThreadIsInACallbackThatWaitsForIt() throws Exception {
        CountDownLatch allThreadsTaken = new CountDownLatch(64);
        CompletableFuture<Integer> awaited = new CompletableFuture<>();
        List<CompletableFuture<Integer>> stuck = chain(500, number -> {
            allThreadsTaken.countDown();
            return awaited.join();
        });
        allThreadsTaken.await();
        cluster.range(2, 2).count();

        cluster.submit(() -> 3)
                .toCompletableFuture()
                .thenAccept(awaited::complete)
                .get();

        assertThat(sum(stuck)).isEqualTo(1_500);
    }
}
