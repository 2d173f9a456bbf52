package io.dispatchery.tests.blocks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.api.transport.Connection;
import io.dispatchery.client.Accumulator;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Kind;
import io.dispatchery.tests.support.Processes;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Closures and results around the limits of a frame, of a setting and of the driver's heap. */
class ResultLimitTest {
    private static final int LIMIT = 3 << 20;

    private static Rig rig;

    @BeforeAll
    static void start(@TempDir Path directory) {
        rig = new Rig("process", directory, "result.max=" + LIMIT);
    }

    @AfterAll
    static void stop() throws InterruptedException {
        try (Rig ending = rig) {
            ending.assertHealthy();
            assertThat(ending.heard(Event.ExecutorRemoved.class)).isEmpty();
        }
    }

    @Test
    void resultMayReachTheLimitButNotPassIt() throws Exception {
        Matcher size = Pattern.compile("(\\d+) bytes is above")
                .matcher(catchThrowable(() -> resultOf(LIMIT)).getMessage());
        assertThat(size.find()).isTrue();
        int longest = LIMIT - (Integer.parseInt(size.group(1)) - LIMIT);

        assertThat(resultOf(longest - 1).length).isEqualTo(longest - 1);
        assertThat(resultOf(longest).length).isEqualTo(longest);
        assertThatThrownBy(() -> resultOf(longest + 1))
                .hasMessageContainingAll((LIMIT + 1) + " bytes", "limit of " + LIMIT, "result.max");
    }

    @Test
    void smallResultsCountTogether() {
        assertThatThrownBy(() ->
                        rig.cluster.range(400, 400).map(n -> new byte[10_000]).collect())
                .isInstanceOf(JobFailedException.class)
                .hasMessageContainingAll("limit of " + LIMIT, "result.max");
    }

    @Test
    void accumulatorUpdatesCountTogether() {
        Accumulator<String, String> text = rig.cluster.accumulator("text", () -> "", String::concat, String::concat);

        assertThatThrownBy(() -> rig.cluster.range(400, 400).foreach(n -> text.add("x".repeat(10_000))))
                .hasMessageContainingAll("limit of " + LIMIT, "result.max");
    }

    @Test
    void longResultsThatFitTogetherAllArrive() {
        for (int job = 0; job < 3; job++) {
            assertThat(rig.cluster
                            .range(10, 10)
                            .map(n -> new byte[LIMIT / 10 - 100])
                            .collect())
                    .hasSize(10);
        }
    }

    @Test
    void resultsOfAStageThatNoJobEndsWithStayOnTheExecutor() throws Exception {
        Kind bulky = new Kind("bulky", context -> new byte[context.partitions() == 1 ? 1 : 2 << 20]);
        try (Dispatchery cluster =
                Dispatchery.builder().set("result.max", "1m").plugin(bulky).start()) {
            Stage last = bulky.stage(1).withInputs(List.of(Stage.Input.allToAll(bulky.stage(4))));

            assertThat(cluster.driver().submit(JobSpec.of(last)).get().results())
                    .containsExactly(new byte[1]);
        }
    }

    @Test
    void wideShuffleDoesNotCountAsAResult() {
        assertThat(Rig.records(rig.cluster.range(90_000, 300)).partitionBy(300).count())
                .isEqualTo(90_000);
    }

    @Test
    void closureOfAnySizeAroundAFrameArrives() throws Exception {
        int frame = Connection.MAX_FRAME_BYTES;
        for (int size : new int[] {frame - 2000, frame - 1, frame, frame + 1, 20 * frame}) {
            byte[] captured = new byte[size];
            new Random(size).nextBytes(captured);

            assertThat(rig.cluster.submit(() -> Arrays.hashCode(captured)).get())
                    .isEqualTo(Arrays.hashCode(captured));
        }
    }

    @Test
    void driverWithASmallHeapRefusesResultsAndLives(@TempDir Path directory) throws Exception {
        Path output = directory.resolve("output");
        Process driver = new ProcessBuilder(Processes.command(
                        List.of("-Xmx64m", "-XX:+ExitOnOutOfMemoryError"),
                        SmallDriver.class,
                        Files.createDirectory(directory.resolve("ready")).toString()))
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(driver.waitFor(2, TimeUnit.MINUTES)).isTrue();
        } finally {
            driver.destroyForcibly();
        }

        assertThat(driver.exitValue()).as(Files.readString(output)).isZero();
        assertThat(Files.readAllLines(output, UTF_8))
                .filteredOn(line -> line.matches(".*a result of at least \\d+ bytes.*result\\.max.*"))
                .hasSize(2);
        assertThat(output).content().contains("then 10").doesNotContain("OutOfMemoryError");
    }

    private static byte[] resultOf(int length) throws Exception {
        return rig.cluster.submit(() -> new byte[length]).get();
    }

    static final class SmallDriver {
        private static final int SLOTS = 24;

        public static void main(String[] arguments) {
            File ready = new File(arguments[0]);
            try (Dispatchery cluster = Dispatchery.builder()
                    .backend("process")
                    .executors(3)
                    .cores(SLOTS / 3)
                    .start()) {
                cluster.awaitExecutors(3, Duration.ofMinutes(1));
                System.out.println(catchThrowable(
                        () -> cluster.range(1, 1).map(n -> new byte[100 << 20]).collect()));
                // Each of these is within the limit, and they all come at once.
                System.out.println(catchThrowable(() -> cluster.range(SLOTS, SLOTS)
                        .map(n -> {
                            TaskContext.current().orElseThrow().onCompletion(() -> {
                                new File(ready, n.toString()).createNewFile();
                                Await.until(() -> ready.list().length == SLOTS, "the other results");
                            });
                            return new byte[7 << 20];
                        })
                        .collect()));
                System.out.println("then " + cluster.range(10, SLOTS).count());
            }
        }
    }
}
