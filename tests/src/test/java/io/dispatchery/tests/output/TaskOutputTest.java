package io.dispatchery.tests.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import io.dispatchery.api.event.Event.AttemptThrew;
import io.dispatchery.api.event.Event.OutputPrinted;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Heard;
import io.dispatchery.tests.support.Processes;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.slf4j.LoggerFactory;

/** What tasks print, on its way to the host. Some of these wrap the standard streams of this JVM. */
@Isolated
class TaskOutputTest {
    private static final CyclicBarrier BOTH = new CyclicBarrier(2);

    private final Queue<OutputLine> lines = new ConcurrentLinkedQueue<>();
    private final Heard heard = new Heard();

    private Dispatchery.Builder local() {
        return Dispatchery.builder().cores(2).output(lines::add);
    }

    private List<String> texts() {
        return lines.stream().map(OutputLine::text).toList();
    }

    private static long leftOut(List<String> texts) {
        return texts.stream()
                .filter(text -> text.contains(" left out; "))
                .mapToLong(text -> Long.parseLong(text.substring(1, text.indexOf(' '))))
                .sum();
    }

    @Test
    void whatAProcessPrintsAndLogsReachesTheHostAndTheListeners() {
        try (Dispatchery cluster =
                Processes.builder(1).output(lines::add).plugin(heard.provider()).start()) {
            cluster.range(2, 2).foreach(n -> {
                System.out.println("out " + n);
                System.err.printf("err %d%n", n);
                LoggerFactory.getLogger("mine").error("slf4j {}", n);
                // Its handler keeps the stream that it found at the first of these.
                java.util.logging.Logger.getLogger("mine").warning("jul " + n);
            });
            cluster.range(1, 1)
                    .foreach(n -> Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.print("hook"))));
        }

        for (int partition : List.of(0, 1)) {
            assertThat(lines.stream().filter(line -> line.jobId() == 0 && line.partition() == partition))
                    .map(line -> line.text().replaceAll(".* (\\w+ \\d)$", "$1"))
                    .containsSubsequence(
                            "out " + partition, "err " + partition, "slf4j " + partition, "jul " + partition);
        }
        int none = OutputLine.NONE;
        assertThat(lines).contains(new OutputLine("1", none, none, none, none, "hook"));
        assertThat(heard.all(OutputPrinted.class)).flatMap(OutputPrinted::lines).containsExactlyElementsOf(lines);
    }

    @Test
    @SuppressWarnings("ClosingStandardOutputStreams") // Tasks do that too.
    void anyBytesBecomeBoundedLinesThatATerminalOnlyShows() {
        try (Dispatchery cluster = local().start()) {
            cluster.range(1, 1).foreach(n -> {
                System.out.println("caf\u00e9\t\ud83d\ude00");
                System.out.write(new byte[] {'a', (byte) 0xFF, 'b', '\n'});
                System.out.println("\033[31mred\033[0m\033]0;title\007 \033c\b\u009b");
                System.out.print("\r10%\r20%\r\n\r\n");
                System.out.println("x" + "\u00e9".repeat(5_000_000));
                try (PrintWriter closing = new PrintWriter(System.out, false, UTF_8)) {
                    closing.println("closed");
                }
                System.out.print("no break");
            });
        }

        assertThat(texts().get(1)).matches("a.b");
        assertThat(texts())
                .containsExactly(
                        "caf\u00e9\t\ud83d\ude00",
                        texts().get(1),
                        "red \uFFFDc\uFFFD\uFFFD",
                        "10%",
                        "20%",
                        "",
                        "x" + "\u00e9".repeat(1_999) + "... (10000001 bytes)",
                        "closed",
                        "no break");
    }

    @Test
    void linesOfTwoTasksStayApartAndThoseOfTheirThreadsAreTheirs() {
        try (Dispatchery cluster = local().start()) {
            cluster.range(2, 2).foreach(n -> {
                System.out.print("begun by " + n);
                BOTH.await();
                Thread helper = new Thread(() -> System.err.println("helper of " + n));
                helper.start();
                helper.join();
                System.out.println(", ended by " + n);
            });
        }

        assertThat(lines)
                .map(line -> line.partition() + ": " + line.text())
                .containsExactlyInAnyOrder(
                        "0: helper of 0", "0: begun by 0, ended by 0", "1: helper of 1", "1: begun by 1, ended by 1");
    }

    @Test
    void chattyJobIsCutAndCountedAndSilencesNoOther() {
        try (Dispatchery cluster =
                local().set("output.rate", "10").plugin(heard.provider()).start()) {
            cluster.range(5_000, 1).foreach(n -> System.out.println("chat " + n));
            cluster.range(1, 1).foreach(n -> System.out.println("quiet"));
        }

        long shown = texts().stream().filter(text -> text.startsWith("chat")).count();
        assertThat(texts())
                .contains("quiet")
                .startsWith(IntStream.range(0, 100).mapToObj(n -> "chat " + n).toArray(String[]::new));
        assertThat(shown).isLessThan(1_000);
        assertThat(leftOut(texts())).isEqualTo(5_000 - shown);
        assertThat(heard.all(OutputPrinted.class).stream()
                        .mapToLong(OutputPrinted::omitted)
                        .sum())
                .isEqualTo(5_000 - shown);
    }

    @Test
    void failureHasItsAttemptsLastLinesThoughTheRateLeftThemOut() {
        List<String> last =
                IntStream.range(980, 1_000).mapToObj(n -> "record " + n).toList();
        try (Dispatchery cluster = local().set("output.rate", "1")
                .set("task.failures", "1")
                .plugin(heard.provider())
                .start()) {
            assertThatThrownBy(() -> cluster.range(1_000, 1).foreach(n -> {
                        System.out.print("record " + n);
                        if (n == 999) {
                            throw new IllegalStateException("bad");
                        }
                        System.out.println();
                    }))
                    .hasMessageContainingAll("record 980", "record 999");
        }

        assertThat(texts()).doesNotContainAnyElementsOf(last);
        assertThat(heard.all(AttemptThrew.class)).map(AttemptThrew::lastLines).containsExactly(last);
    }

    @Test
    void blockedTargetHoldsUpNoJobOrListenerAndLosesCountedLines() throws Exception {
        CountDownLatch blocked = new CountDownLatch(1);
        CountDownLatch unblock = new CountDownLatch(1);
        try (Dispatchery cluster = local().executors(2)
                .cores(1)
                .set("output.rate", "2000")
                .plugin(heard.provider())
                .output(line -> {
                    blocked.countDown();
                    Uninterruptibles.awaitUninterruptibly(unblock);
                    lines.add(line);
                })
                .start()) {
            cluster.range(1, 1).foreach(n -> System.out.println("line"));
            blocked.await();
            cluster.range(2, 2).foreach(n -> {
                BOTH.await();
                System.out.print("line\n".repeat(15_000) + "last\n");
            });
            heard.await(
                    2,
                    OutputPrinted.class,
                    printed -> printed.lines().stream()
                            .anyMatch(line -> line.text().equals("last")));
            unblock.countDown();
        }

        assertThat(leftOut(texts())).isEqualTo(10_002);
        assertThat(lines).filteredOn(line -> line.jobId() != OutputLine.NONE).hasSize(20_001);
    }

    @Test
    void lineOfARunningTaskArrivesThoughTheTargetThrewBefore() throws Exception {
        try (Dispatchery cluster = local().output(line -> {
                    if (line.text().equals("first")) {
                        throw new IllegalStateException("once");
                    }
                    lines.add(line);
                })
                .start()) {
            var unused = cluster.submit(() -> {
                System.out.println("first\nsecond");
                new CountDownLatch(1).await();
                return null;
            });
            Await.until(() -> texts().contains("second"), "the line");
        }
    }

    @Test
    void taskThatPrintsUntilItsStackOverflowsFailsOnlyItsJob() {
        try (Dispatchery cluster = local().set("task.failures", "1").start()) {
            assertThatThrownBy(() -> cluster.range(1, 1).foreach(TaskOutputTest::descend))
                    .hasRootCauseInstanceOf(StackOverflowError.class);
            cluster.range(1, 1).foreach(n -> System.out.println("after"));
        }

        assertThat(texts()).contains("depth 0", "after");
    }

    private static void descend(long depth) {
        System.out.println("depth " + depth);
        if (depth >= 0) {
            descend(depth + 1);
        }
    }

    @Test
    void streamsOfTheHostAreWrappedOnlyOnRequestAndUntilTheLastClose() {
        PrintStream out = System.out;
        PrintStream err = System.err;
        for (Dispatchery.Builder unasked : List.of(Dispatchery.builder(), local().set("output", "off"))) {
            try (Dispatchery cluster = unasked.start()) {
                assertThat(cluster.range(1, 1).count()).isOne();
                assertThat(System.out).isSameAs(out);
            }
        }
        try (Dispatchery staying = local().start()) {
            try (Dispatchery leaving = local().start()) {
                leaving.range(1, 1).foreach(n -> System.out.println("leaving"));
            }
            System.out.println("a line of the host");
            staying.range(1, 1).foreach(n -> System.out.println("staying"));
        }

        assertThat(texts()).containsExactly("leaving", "staying");
        assertThat(System.out).isSameAs(out);
        assertThat(System.err).isSameAs(err);
    }
}
