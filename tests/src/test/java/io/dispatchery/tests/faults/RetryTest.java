package io.dispatchery.tests.faults;

import static io.dispatchery.tests.support.Processes.task;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event.AttemptEnded;
import io.dispatchery.api.event.Event.AttemptLaunched;
import io.dispatchery.api.job.AttemptTimeoutException;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.JobOptions;
import io.dispatchery.client.LongAccumulator;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Gate;
import io.dispatchery.tests.support.Heard;
import io.dispatchery.tests.support.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Retries, twins, exclusion and deadlines. */
class RetryTest {
    @TempDir
    Path directory;

    private final Heard heard = new Heard();

    private Dispatchery start(int executors) {
        Dispatchery cluster = Dispatchery.builder()
                .executors(executors)
                .cores(1)
                .plugin(heard.provider())
                .start();
        cluster.awaitExecutors(executors, Await.PATIENCE);
        return cluster;
    }

    @Test
    void cacheOfAnAttemptThatThenFailsIsNeverSeenSoItsCountsAreMadeOnce() {
        try (Dispatchery cluster = start(1)) {
            LongAccumulator seen = cluster.longAccumulator("seen");
            Dataset<Long> cached = cluster.range(1_000, 2)
                    .map(i -> {
                        seen.add(1);
                        if (i % 500 == 499 && task().attemptNumber() == 0) {
                            throw new IOException("at the last record");
                        }
                        return i;
                    })
                    .cache();

            assertThat(cached.filter(i -> failOnce()).count()).isEqualTo(1_000);
            assertThat(seen.value()).isEqualTo(1_000);
        }
    }

    private static boolean failOnce() throws IOException {
        if (task().attemptNumber() == 0) {
            throw new IOException("once");
        }
        return true;
    }

    @Test
    void slowAttemptAndItsTwinThatEndTogetherCountOnce() throws Exception {
        Gate twinStarted = Gate.in(directory, "twin");
        try (Dispatchery cluster = start(2)) {
            LongAccumulator seen = cluster.longAccumulator("seen");
            List<Long> rows = cluster.range(4, 4)
                    .map(i -> {
                        seen.add(1);
                        if (i == 3 && task().attemptNumber() == 0) {
                            twinStarted.await();
                        } else if (i == 3) {
                            twinStarted.open();
                        }
                        return i;
                    })
                    .repartition(2)
                    .with(JobOptions.defaults().speculation(true))
                    .collect();

            assertThat(rows).containsExactlyInAnyOrder(0L, 1L, 2L, 3L);
            assertThat(seen.value()).isEqualTo(4);
            heard.await(AttemptLaunched.class, launch -> launch.attempt().purpose() == AttemptInfo.Purpose.SPECULATION);
        }
    }

    @Test
    void executorThatFailsEveryTaskIsExcluded() {
        try (Dispatchery cluster = start(2)) {
            Dataset<Long> picky = cluster.range(50, 50).map(i -> {
                if (task().executorId().equals("1")) {
                    throw new IOException("this disk is broken");
                }
                return i;
            });
            for (int round = 0; round < 5; round++) {
                assertThat(picky.count()).isEqualTo(50);
            }

            assertThat(cluster.range(50, 50).map(i -> task().executorId()).collect())
                    .containsOnly("2");
        }
    }

    @Test
    void jobPastItsDeadlineFailsWithWhatItWasDoingAndItsAttemptIsKilled() throws Exception {
        Gate never = Gate.in(directory, "never");
        try (Dispatchery cluster = start(1)) {
            Job<Object> job = cluster.submit(
                    () -> {
                        never.await();
                        return null;
                    },
                    JobOptions.defaults().deadline(Duration.ofMillis(200)));

            assertThatThrownBy(job::get).hasMessageContainingAll("deadline of 200 ms", "0 of 1 tasks done");
            heard.await(AttemptEnded.class, end -> end.status() == AttemptStatus.KILLED);
        }
    }

    @Test
    void attemptPastItsTimeoutIsTriedAgainAndThenFailsTheJobWithItsOwnException() throws Exception {
        Gate never = Gate.in(directory, "never");
        JobOptions options =
                JobOptions.defaults().tries(2).backoff(Duration.ofMillis(1)).attemptTimeout(Duration.ofMillis(1));
        try (Dispatchery cluster = start(1)) {
            Job<Object> job = cluster.submit(
                    () -> {
                        never.await();
                        return null;
                    },
                    options);

            assertThatThrownBy(job::get)
                    .hasCauseInstanceOf(AttemptTimeoutException.class)
                    .hasMessageContainingAll("failed 2 times", "attemptTimeout of 1 ms");
            heard.await(2, AttemptEnded.class, end -> end.reason().contains("attemptTimeout"));
        }
    }

    @Test
    void jobsOwnTriesTakeThePlaceOfTheSetting() throws Exception {
        try (Dispatchery cluster = start(1)) {
            Dataset<Integer> seventh = cluster.range(1, 1).map(i -> {
                if (task().attemptNumber() < 6) {
                    throw new IOException("not yet");
                }
                return task().attemptNumber();
            });

            assertThat(seventh.with(JobOptions.defaults().tries(7)).collect()).containsExactly(6);
            assertThatThrownBy(seventh.with(JobOptions.defaults().tries(6))::collect)
                    .hasMessageContaining("failed 6 times");
        }
    }

    @Test
    void slotThatIsStuckInTheHostsJvmIsReported() throws Exception {
        CountDownLatch started = new CountDownLatch(1);
        CompletableFuture<byte[]> released = new CompletableFuture<>();
        Kind stubborn = new Kind("stubborn", context -> {
            started.countDown();
            return released.join();
        });
        try (Dispatchery cluster = Dispatchery.builder()
                .cores(1)
                .set("task.kill.grace", "50ms")
                .plugin(stubborn)
                .start()) {
            JobHandle stuck = cluster.driver().submit(JobSpec.of(stubborn.stage(1)));
            started.await();
            stuck.cancel(true);
            Job<Integer> next = cluster.submit(() -> 1);

            Await.until(() -> next.explain().contains("a slot is stuck on task 0 of stage \"stubborn\""), "the report");
            released.complete(Kind.NOTHING);
            assertThat(next.get()).isEqualTo(1);
        }
    }
}
