package io.dispatchery.examples.batch;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.dispatchery.examples.batch.BatchScheduler.State;

/** One failure would fail a job here, so a job that finishes was charged none. */
class BatchBackendTest {
    @TempDir
    Path directory;

    private final FakeScheduler scheduler = new FakeScheduler(0);
    private Dispatchery cluster;

    private void start(String refusalTimeout) {
        cluster = Dispatchery.builder()
                .plugin(new BatchBackendProvider(scheduler))
                .set("executor.memory", "128m")
                .set("task.failures", "1")
                .set("executor.refusal.timeout", refusalTimeout)
                .start();
    }

    @AfterEach
    void close() {
        cluster.close();
    }

    /** Each attempt makes a file named after its process, and ends when that file is deleted. */
    private Job<Long> submitHeldTask() {
        String folder = directory.toString();
        return cluster.submit(() -> {
            long processId = ProcessHandle.current().pid();
            Path mark = Files.createFile(Path.of(folder, Long.toString(processId)));
            while (Files.exists(mark)) {
                Thread.sleep(10);
            }
            return processId;
        });
    }

    private long awaitAttempt(Set<Long> seen) throws InterruptedException {
        while (true) {
            for (String name : directory.toFile().list()) {
                if (seen.add(Long.parseLong(name))) {
                    return Long.parseLong(name);
                }
            }
            Thread.sleep(10);
        }
    }

    @Test
    void queueingRefusalAndPreemptionCostATaskNothing() throws Exception {
        start("2m");
        Job<Long> job = submitHeldTask();
        while (!job.explain().contains("waiting for a free machine")) {
            Thread.sleep(10);
        }
        scheduler.addSlots(1);
        Set<Long> seen = new HashSet<>();
        for (int i = 0; i < 3; i++) {
            long victim = awaitAttempt(seen);
            scheduler.refuseNext("over quota");
            if (i == 0) {
                scheduler.warn(victim);
            }
            scheduler.kill(victim, State.PREEMPTED, "a more important job came");
        }

        long last = awaitAttempt(seen);
        Files.delete(directory.resolve(Long.toString(last)));

        assertEquals(last, job.get());
    }

    @Test
    void deathThatIsNoPreemptionIsCharged() throws Exception {
        start("2m");
        scheduler.addSlots(1);
        Job<Long> job = submitHeldTask();
        Set<Long> seen = new HashSet<>();

        // The first death makes the task a suspect. It then runs alone, and the second is its own.
        scheduler.kill(awaitAttempt(seen), State.ENDED, "out of memory");
        scheduler.kill(awaitAttempt(seen), State.ENDED, "out of memory");

        String message = assertThrows(ExecutionException.class, job::get).getMessage();
        assertTrue(message.contains("out of memory"), message);
    }

    @Test
    void endlessRefusalFailsTheJobInTheSchedulersWords() {
        for (int i = 0; i < 100; i++) {
            scheduler.refuseNext("no such account");
        }
        start("1s");

        String message = assertThrows(ExecutionException.class, submitHeldTask()::get).getMessage();
        assertTrue(message.contains("no such account"), message);
    }
}
