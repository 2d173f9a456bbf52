package io.dispatchery.clusters;

import static io.dispatchery.clusters.Shell.awaitSize;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.event.Event.ExecutorRemoved;
import io.dispatchery.api.event.Listener;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.clusters.program.ShuffleProgram;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What must hold on every cluster manager. A subclass named {@code <Manager>IT} adds what is particular to one. */
abstract class Scenario {
    final Manager manager;

    private final List<String> removals = new CopyOnWriteArrayList<>();

    Scenario(Manager manager) {
        this.manager = manager;
    }

    @AfterEach
    final void nothingIsLeft() throws Exception {
        awaitSize(0, manager::leftovers);
    }

    /** On Kubernetes the log is a pipe, which has no size. */
    @Test
    final void failureHasItsLastLinesAndTheLogIsCapped() throws Exception {
        try (Dispatchery cluster = start(Map.of("executors", "1", "executor.log.size", "64k", "output.rate", "1"))) {
            assertThatThrownBy(() -> cluster.range(1, 1).foreach(n -> {
                        System.out.print("chatter\n".repeat(100_000) + "last words");
                        throw new IllegalStateException("bad record");
                    }))
                    .hasMessageContaining("last words");
            Shell.awaitSize(
                    0,
                    () -> cluster.range(1, 1)
                            .map(n -> Files.size(Path.of("/proc/self/fd/1")))
                            .filter(size -> size > 64 << 10)
                            .collect());
        }
    }

    @Test
    final void shuffleSurvivesAKilledExecutorAndTheClusterScales(@TempDir Path directory) throws Exception {
        Map<Long, Long> sums = new TreeMap<>();
        for (long number = 0; number < ShuffleProgram.NUMBERS; number++) {
            sums.merge(number % ShuffleProgram.KEYS, number, Long::sum);
        }
        try (Submission program = new Submission(manager, directory)) {
            String[] victim = program.next("kill").split(" ", 3);
            awaitSize(2, manager::executors);
            manager.kill(new Manager.Victim(program.applicationId, victim[0], Long.parseLong(victim[1]), victim[2]));
            assertThat(program.next("answer")).isEqualTo(sums.toString());

            assertThat(program.next("scaled up")).isEqualTo("true");
            awaitSize(2, manager::executors);
            program.next("scaled down");
            awaitSize(1, manager::executors);
            assertThat(program.next("scaled up")).isEqualTo("true");
            assertThat(Shell.processesOf(program.applicationId)).hasSizeGreaterThanOrEqualTo(2);

            program.next("closed");
            assertThat(program.process.waitFor()).isZero();
            awaitSize(0, () -> Shell.processesOf(program.applicationId));
        }
    }

    @Test
    final void driversDeathLeavesNothingRunning(@TempDir Path directory) throws Exception {
        try (Submission program = new Submission(manager, directory)) {
            program.next("kill");
            program.process.destroyForcibly().waitFor();
            awaitSize(0, () -> Shell.processesOf(program.applicationId));
            awaitSize(0, manager::executors);
            manager.tidyAfterDeath(program.applicationId);
        }
    }

    @Test
    final void builtInJobRunsFromTheCommandLine() throws Exception {
        Path text = Files.createDirectories(Manager.directory().resolve("data")).resolve("text");
        Files.writeString(text, "b a c\na b a\n");
        List<String> command = Submission.command(manager, "run", "wordcount");
        command.addAll(List.of("--executors", "2", "--cores", "1", text.toString()));
        assertThat(Shell.run(command.toArray(String[]::new))).containsExactly("a\t3", "b\t2", "c\t1");
    }

    @Test
    final void executorsThatDieAtStartFailTheJobWithTheirLog() {
        assertFailure(Map.of("executor.java.options", "-XX:+NoSuchOption"))
                .hasMessageContaining("failed to start")
                .hasMessageContaining("Unrecognized VM option 'NoSuchOption'");
    }

    /** A driver in this JVM, with one small executor. */
    final Dispatchery start(Map<String, String> settings) throws Exception {
        Dispatchery.Builder builder = Dispatchery.builder()
                .backend(manager.backend())
                .executors(1)
                .cores(1)
                .set("host", "127.0.0.1")
                .set("executor.memory", "128m")
                .set("executor.start.failures", "2")
                .plugin(Listener.named("removals", event -> {
                    if (event instanceof ExecutorRemoved removed) {
                        removals.add(removed.reason());
                    }
                }));
        manager.settings().forEach(builder::set);
        settings.forEach(builder::set);
        return builder.start();
    }

    /** What the user is told when these settings keep a job from running. */
    final AbstractThrowableAssert<?, ?> assertFailure(Map<String, String> settings) {
        return assertThatThrownBy(() -> {
                    try (Dispatchery cluster = start(settings)) {
                        cluster.range(1, 1).count();
                    }
                })
                .isInstanceOf(DispatcheryException.class);
    }

    /** Waits until an executor of a driver from {@link #start} has left for a reason with these words. */
    final void awaitRemoval(String words) throws Exception {
        try {
            awaitSize(
                    1,
                    () -> removals.stream()
                            .filter(reason -> reason.contains(words))
                            .limit(1)
                            .toList());
        } catch (AssertionError e) {
            throw new AssertionError("no \"" + words + "\" among " + removals, e);
        }
    }

    /** Runs a task that takes memory outside the heap until its host ends it, and returns how its job failed. */
    final AbstractThrowableAssert<?, ?> assertMemoryHogFails(Map<String, String> settings) throws Exception {
        Map<String, String> all = new TreeMap<>(settings);
        all.putAll(Map.of("executor.java.options", "-XX:MaxDirectMemorySize=2g", "task.failures", "1"));
        try (Dispatchery cluster = start(all)) {
            return assertThatThrownBy(() -> cluster.range(1, 1).foreach(number -> {
                ByteBuffer held = ByteBuffer.allocateDirect(1 << 30);
                try {
                    Thread.sleep(Long.MAX_VALUE);
                } finally {
                    Reference.reachabilityFence(held);
                }
            }));
        }
    }
}
