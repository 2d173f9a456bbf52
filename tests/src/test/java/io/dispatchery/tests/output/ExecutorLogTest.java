package io.dispatchery.tests.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.event.Event.ExecutorRemoved;
import io.dispatchery.api.event.Event.OutputPrinted;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Heard;
import io.dispatchery.tests.support.Processes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The log of an executor process, and what is quoted from it. */
class ExecutorLogTest {
    private static final int LIMIT = 64 << 10;

    @Test
    void logKeepsItsEndWhoeverWritesIt() throws Exception {
        try (Dispatchery cluster = Processes.builder(1)
                .set("output", "off")
                .set("executor.log.size", "64k")
                .start()) {
            cluster.range(2_000, 1).foreach(n -> System.out.println("x".repeat(500) + n));
            Path log = Path.of(cluster.driver().cluster().executors().get(0).log());
            Await.until(() -> log.toFile().length() <= LIMIT, "a short log");

            assertThat(Files.readString(log))
                    .startsWith("(the start of this log was dropped")
                    .endsWith("x1998\n" + "x".repeat(500) + "1999\n")
                    .hasSizeGreaterThan(LIMIT / 2);

            cluster.submit(() -> new ProcessBuilder("sh", "-c", "yes | head -n 500000")
                            .inheritIO()
                            .start()
                            .waitFor())
                    .get();
            Await.until(() -> log.toFile().length() <= LIMIT, "a short log");
            cluster.range(1, 1).foreach(n -> System.err.println("end"));

            assertThat(Files.readString(log)).endsWith("y\nend\n").doesNotContain("\0");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void reasonOfAnExitHasItsStatusAndLastLine(boolean halt) throws Exception {
        Heard heard = new Heard();
        try (Dispatchery cluster = oneTry().plugin(heard.provider()).start()) {
            assertThatThrownBy(() -> cluster.range(1, 1).foreach(n -> {
                        for (int i = 0; i < 100; i++) {
                            System.out.println("ordinary line " + i + " of a task that will not last");
                        }
                        System.err.print("\033[31mfatal");
                        if (halt) {
                            Runtime.getRuntime().halt(3);
                        }
                        System.exit(3);
                    }))
                    .hasMessageContainingAll("status 3; its log ends: ordinary line", "will not last\nfatal");
            assertThat(heard.await(
                                    ExecutorRemoved.class,
                                    removed -> removed.reason().contains("status"))
                            .reason())
                    .contains("status 3", "\nfatal");
        }
    }

    @Test
    void exitNamesItsCallerAndLosesNoCountOfLinesLeftOut() {
        Heard heard = new Heard();
        try (Dispatchery cluster = oneTry().set("output.rate", "1")
                .output(line -> {})
                .set("output", "on")
                .plugin(heard.provider())
                .start()) {
            assertThatThrownBy(() -> cluster.range(1, 1).foreach(n -> {
                        System.out.print(
                                "line\n".repeat(n == 0 && Processes.task().attemptNumber() == 0 ? 1_000 : 0));
                        System.exit(3);
                    }))
                    .hasMessageFindingMatch("called System.exit, at .*ExecutorLogTest.java:");
        }
        assertThat(heard.all(OutputPrinted.class).stream()
                        .mapToLong(OutputPrinted::omitted)
                        .sum())
                .isGreaterThanOrEqualTo(990);
    }

    @Test
    @Tag("large")
    void exitThatAHookHoldsUpStillEndsTheExecutor() {
        try (Dispatchery cluster = oneTry().start()) {
            assertThatThrownBy(() -> cluster.range(1, 1).foreach(n -> {
                        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                            while (true) {
                                LockSupport.park();
                            }
                        }));
                        System.exit(3);
                    }))
                    .hasMessageContainingAll("status 1", "called System.exit");
        }
    }

    private static Dispatchery.Builder oneTry() {
        return Processes.builder(1).set("task.failures", "1").set("output", "off");
    }
}
