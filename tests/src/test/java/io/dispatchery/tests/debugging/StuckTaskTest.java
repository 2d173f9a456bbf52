package io.dispatchery.tests.debugging;

import static io.dispatchery.tests.support.Processes.task;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.event.Event.AttemptStack;
import io.dispatchery.api.event.Event.StageSampled;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.JobOptions;
import io.dispatchery.tests.support.Gate;
import io.dispatchery.tests.support.Heard;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where a task is that does not end, and where a slow one spends its time. */
class StuckTaskTest {
    private static final Heard HEARD = new Heard();
    private static final ReentrantLock LOCK = new ReentrantLock();
    private static final List<ReentrantLock> PAIR = List.of(new ReentrantLock(), new ReentrantLock());
    private static final CountDownLatch BOTH_LOCKED = new CountDownLatch(2);
    private static Dispatchery cluster;

    @BeforeAll
    static void start() {
        cluster = Dispatchery.builder()
                .backend("process")
                .executors(1)
                .cores(2)
                .plugin(HEARD.provider())
                .start();
        cluster.range(2, 2).count();
    }

    @AfterAll
    static void close() {
        cluster.close();
    }

    private static long waitForEver() throws InterruptedException {
        new CountDownLatch(1).await();
        return 0;
    }

    @Test
    void explanationAndListenersShowTheOneTaskOfManyThatHangs() throws Exception {
        Job<Long> job = cluster.range(20_000, 20_000)
                .filter(n -> n != 15_000 || waitForEver() == 0)
                .countAsync();

        AttemptStack heard =
                HEARD.await(AttemptStack.class, stack -> stack.attempt().partition() == 15_000);

        assertThat(heard.state()).startsWith("waiting for java.util.concurrent.CountDownLatch");
        assertThat(heard.frames())
                .anyMatch(frame -> frame.matches(".*StuckTaskTest.waitForEver\\(StuckTaskTest.java:\\d+\\)"))
                .noneMatch(frame -> frame.contains("core.executor") || frame.contains("/"));
        assertThat(job.explain())
                .contains("task 15000 of stage", "\n\tat " + getClass().getName() + ".waitForEver(");
        job.cancel(true);
    }

    @Test
    void stackNamesTheTaskThatHoldsTheLock() throws Exception {
        Job<Long> job = cluster.range(2, 2)
                .filter(n -> {
                    LOCK.lockInterruptibly();
                    try {
                        return waitForEver() == 0;
                    } finally {
                        LOCK.unlock();
                    }
                })
                .countAsync();

        AttemptStack heard = HEARD.await(
                AttemptStack.class,
                stack -> stack.state().matches("waiting for .*ReentrantLock.*")
                        && stack.attempt().jobId() == job.id());

        assertThat(heard.state())
                .contains(
                        "held by \"dispatchery-task-", "(job " + heard.attempt().jobId() + ", ")
                .endsWith("partition " + (1 - heard.attempt().partition()) + ")\"");
        job.cancel(true);
    }

    @Test
    @SuppressWarnings("LockNotBeforeTry") // The locks are never given back.
    void deadlockIsCalledOne() throws Exception {
        Job<Void> job = cluster.range(2, 2).foreachAsync(n -> {
            PAIR.get(n.intValue()).lock();
            BOTH_LOCKED.countDown();
            BOTH_LOCKED.await();
            PAIR.get(1 - n.intValue()).lockInterruptibly();
        });

        HEARD.await(2, AttemptStack.class, stack -> stack.state().startsWith("in a deadlock, waiting for"));

        assertThat(job.explain()).contains("was in a deadlock");
        job.cancel(true);
    }

    @Test
    void missedDeadlineShowsTheStack() {
        JobOptions options = JobOptions.defaults().deadline(Duration.ofSeconds(2));

        assertThatThrownBy(() ->
                        cluster.submit(StuckTaskTest::waitForEver, options).get())
                .hasMessageContainingAll("deadline of 2 s", "StuckTaskTest.waitForEver(StuckTaskTest.java:");
    }

    @Test
    void attemptTimeoutShowsTheStack() {
        JobOptions options = JobOptions.defaults().tries(1).attemptTimeout(Duration.ofSeconds(2));

        assertThatThrownBy(() ->
                        cluster.submit(StuckTaskTest::waitForEver, options).get())
                .hasMessageContainingAll("attemptTimeout of 2 s", "StuckTaskTest.waitForEver(StuckTaskTest.java:");
    }

    private static void hotMethod(Gate enough) {
        while (!enough.isOpen()) {
            Thread.onSpinWait();
        }
    }

    @Test
    void profileShowsTheHotMethodBelowItsCaller(@TempDir Path directory) throws Exception {
        Gate enough = Gate.in(directory, "enough");
        String hot = getClass().getName() + ".hotMethod";
        Job<Void> job = cluster.range(1, 1).foreachAsync(n -> hotMethod(enough));

        StageSampled sampled = HEARD.await(
                StageSampled.class, event -> event.stacks().keySet().stream().anyMatch(stack -> stack.contains(hot)));
        enough.open();
        job.get();

        List<String> stack = sampled.stacks().keySet().stream()
                .filter(methods -> methods.contains(hot))
                .findAny()
                .orElseThrow();
        assertThat(stack.get(stack.indexOf(hot) - 1)).startsWith(getClass().getName() + ".lambda$profileShows");
    }

    @Test
    void taskThreadIsNamedAfterItsJobAndPartitionAndNoEarlierOne() {
        List<Boolean> named = cluster.range(8, 8)
                .map(n -> Thread.currentThread()
                        .getName()
                        .matches("dispatchery-task-\\d+ \\(job " + task().jobId() + ", stage \\d+, partition " + n
                                + "\\)"))
                .collect();

        assertThat(named).hasSize(8).containsOnly(true);
    }

    @Test
    void jpsListsExecutors() throws Exception {
        long pid = cluster.submit(() -> ProcessHandle.current().pid()).get();

        Process jps = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "jps").toString())
                .start();

        assertThat(new String(jps.getInputStream().readAllBytes(), StandardCharsets.UTF_8).lines())
                .contains(pid + " ExecutorMain");
    }
}
