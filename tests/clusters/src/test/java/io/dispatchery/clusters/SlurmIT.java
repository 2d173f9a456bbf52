package io.dispatchery.clusters;

import static io.dispatchery.clusters.Shell.PATIENCE;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.JobOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SlurmIT extends Scenario {
    /** It takes minutes, so it runs beside the other tests, on the other cluster. */
    private static final LongShuffle LONG_SHUFFLE = new LongShuffle();

    SlurmIT() {
        super(new Slurm());
    }

    @BeforeAll
    static void startLongShuffle() {
        LONG_SHUFFLE.start();
    }

    @AfterAll
    static void stopLongShuffle() throws Exception {
        LONG_SHUFFLE.stop();
    }

    @Test
    @Order(Integer.MAX_VALUE - 1)
    @Timeout(value = 10, unit = MINUTES)
    void shuffleUnderAnotherAccountOutlastsTheTimeLimitTwice() throws Exception {
        LONG_SHUFFLE.check();
        assertThat(Shell.run("squeue", "--clusters=other", "--noheader", "--states=pending,running"))
                .isEmpty();
    }

    /** It changes the other cluster too, so it comes after the long shuffle. */
    @Test
    @Order(Integer.MAX_VALUE)
    void federationKeepsAJobThatAnotherClusterRuns() throws Exception {
        Shell.run("sacctmgr", "--immediate", "add", "federation", "both", "clusters=test,other");
        try {
            Shell.awaitSize(
                    1,
                    () -> Shell.run("scontrol", "show", "federation").stream()
                            .filter(line -> line.contains("Yes/Yes Synced:Yes"))
                            .toList());
            Shell.run("scontrol", "update", "PartitionName=main", "State=DOWN");
            try (Dispatchery cluster = start(Map.of("slurm.poll.interval", "100ms"))) {
                assertThat(cluster.submit(() -> System.getenv("SLURMD_NODENAME"))
                                .get())
                        .startsWith("o");
                killExecutor(cluster);
                assertThat(cluster.submit(() -> 1).get()).isOne();
            }
            assertThat(Shell.run("squeue", "--clusters=test,other", "--noheader", "--states=pending,running"))
                    .isEmpty();
        } finally {
            Shell.run("scontrol", "update", "PartitionName=main", "State=UP");
            Shell.run("sacctmgr", "--immediate", "delete", "federation", "both");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "gpu=0,1"})
    void tasksGetTheGpusOfTheirOwnJob(String declared) throws Exception {
        String neighbour = occupy("--nodelist=n1", "--gres=gpu:2");
        try (Dispatchery cluster = start(Map.of(
                "executors", "0",
                "executors.max", "1",
                "slurm.gpus", "2",
                "slurm.options", "--nodelist=n1",
                "executor.resources", declared))) {
            assertThat(cluster.submit(
                                    () -> TaskContext.current().orElseThrow().resources("gpu"),
                                    JobOptions.defaults().resource("gpu", 2))
                            .get())
                    .containsExactlyInAnyOrder("2", "3");
        } finally {
            Shell.run("scancel", neighbour);
        }
    }

    @Test
    void submitLimitIsWaitedOutAndExplained() throws Exception {
        String neighbour = occupy("--qos=single");
        try (Dispatchery cluster = start(Map.of("slurm.options", "--qos=single --mem-per-cpu=1G"))) {
            var job = cluster.submit(() -> System.getenv("SLURM_MEM_PER_CPU"));
            Shell.awaitSize(1, () -> job.explain().contains("QOSMaxSubmitJobPerUserLimit") ? List.of(job) : List.of());
            Shell.run("scancel", neighbour);
            assertThat(job.get()).isEqualTo("1024");
        }
    }

    /** Starts somebody else's job, and returns its id. */
    private static String occupy(String... options) throws Exception {
        List<String> command =
                new ArrayList<>(List.of("sbatch", "--parsable", "--output=/dev/null", "--wrap=sleep 600"));
        command.addAll(List.of(options));
        String id = Shell.run(command.toArray(String[]::new)).get(0);
        Shell.awaitSize(1, () -> Shell.run("squeue", "--noheader", "--states=running", "--jobs=" + id));
        return id;
    }

    @Test
    void nodeWhoseLaunchesFailIsPassedOver(@TempDir Path directory) throws Exception {
        Path java = Files.writeString(
                directory.resolve("java"),
                "#!/bin/sh\n[ $SLURMD_NODENAME = n2 ] && exec " + System.getProperty("java.home") + "/bin/java \"$@\"");
        assertThat(java.toFile().setExecutable(true)).isTrue();
        // Slurm prefers the least loaded node, which is always the broken one.
        try (Dispatchery cluster = start(Map.of("executors", "2", "node.java", java.toString()))) {
            cluster.awaitExecutors(2, PATIENCE);
            assertThat(cluster.driver().cluster().executors())
                    .extracting(ExecutorInfo::host)
                    .containsOnly("10.213.0.2");
        }
    }

    @Test
    void onlyNodeIsTriedAgainAndItsFailureReported() {
        assertFailure(Map.of("slurm.options", "--exclude=n2", "node.java", "/no/java", "slurm.poll.interval", "100ms"))
                .hasMessageContaining("on n1 ended as FAILED")
                .hasMessageContaining("/no/java");
    }

    @Test
    void deadExecutorsReasonDoesNotWaitForThePoll() throws Exception {
        try (Dispatchery cluster = start(Map.of("slurm.poll.interval", "1h"))) {
            cluster.awaitExecutors(1, PATIENCE);
            killExecutor(cluster);
        }
    }

    private void killExecutor(Dispatchery cluster) throws Exception {
        ProcessHandle.of(cluster.driver().cluster().executors().get(0).processId())
                .orElseThrow()
                .destroyForcibly();
        awaitRemoval("ended as FAILED, with status 137");
    }

    @Test
    void closeDoesNotWaitForAnEpilog() throws Exception {
        Path hold = Files.createFile(Manager.directory().resolve("hold-epilog"));
        try {
            List<String> command = Submission.command(manager, "run", "pi", "--executors", "1");
            assertThat(runToEnd(command)).doesNotContain("Exception");
            assertThat(Shell.run("squeue", "--noheader", "--format=%T")).containsExactly("COMPLETING");
        } finally {
            Files.delete(hold);
        }
    }

    @Test
    void sharedStoreIsRemovedThoughAnotherAccountWroteIt() throws Exception {
        Path store = Slurm.sharedDirectory("store");
        Path text = Files.writeString(Slurm.sharedDirectory("data").resolve("text"), "b a c\na b a\n");
        // Without these capabilities, root has only an ordinary account's rights to files.
        List<String> command =
                new ArrayList<>(List.of("setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner"));
        command.addAll(Submission.command(
                manager, "run", "wordcount", "--set", "store=shared", "--set", "store.dir=" + store));
        Slurm.underAnotherAccount("logs", "")
                .forEach((key, value) -> command.addAll(List.of("--set", key + "=" + value)));
        command.addAll(List.of("--executors", "2", "--cores", "1", text.toString()));
        assertThat(runToEnd(command)).contains("a\t3\nb\t2\nc\t1\n").doesNotContain("Exception");
        assertThat(store).isEmptyDirectory();
    }

    /** All that a command prints, errors included. */
    private static String runToEnd(List<String> command) throws Exception {
        Path output = Files.createTempFile(Manager.directory(), "command", ".log");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor()).as(() -> contentOf(output.toFile())).isZero();
        } finally {
            process.destroyForcibly();
        }
        return Files.readString(output);
    }

    @Test
    void unknownPartitionIsRefusedInSlurmsWords() {
        assertFailure(Map.of("slurm.partition", "nowhere"))
                .hasMessageContaining("invalid partition specified: nowhere");
    }

    @ParameterizedTest
    @CsvSource({
        "--time=2-0, PartitionTimeLimit",
        "--qos=wide, QOSMinCpuNotSatisfied",
        "--qos=narrow --cpus-per-task=2, QOSMaxCpuPerNode"
    })
    void requestThatWouldStayQueuedForEverIsRefused(String options, String reason) {
        assertFailure(Map.of("slurm.options", options, "slurm.poll.interval", "100ms"))
                .hasMessageContaining(reason + "), and would never start");
    }

    @Test
    void queuedJobSaysWhyAndIsCancelledByClose() throws Exception {
        try (Dispatchery cluster = start(Map.of("slurm.options", "--hold", "slurm.poll.interval", "100ms"))) {
            var job = cluster.submit(() -> 1);
            Shell.awaitSize(1, () -> job.explain().contains("JobHeldUser") ? List.of(job) : List.of());
        }
        assertThat(manager.executors()).isEmpty();
    }

    @Test
    void timeLimitDrainsTheExecutorAndIsNamed(@TempDir Path directory) throws Exception {
        Path logs = directory.resolve("100%j 'logs'");
        // A poll that saw the new limit before Slurm acted on it would have the executor replaced in good time.
        Map<String, String> settings = Map.of(
                "executors", "2", "slurm.time", "10m", "slurm.log.dir", logs.toString(), "slurm.poll.interval", "5m");
        try (Dispatchery cluster = start(settings)) {
            cluster.awaitExecutors(2, PATIENCE);
            Dataset<Long> makers =
                    cluster.range(8, 8).map(number -> System.nanoTime()).cache();
            List<Long> made = makers.collect();
            ExecutorInfo first = cluster.driver().cluster().executors().get(0);
            assertThat(Path.of(first.log())).hasParentRaw(logs).exists();

            String job = Shell.run("squeue", "--noheader", "--format=%i %l %k").stream()
                    .filter(line -> line.endsWith(" 10:00 executor " + first.id()))
                    .findFirst()
                    .orElseThrow();
            Shell.run("scontrol", "update", "JobId=" + job.substring(0, job.indexOf(' ')), "EndTime=now");
            awaitRemoval("TIMEOUT (it reached its time limit");
            assertThat(makers.collect())
                    .as("blocks are handed over, not made again")
                    .isEqualTo(made);
        }
        assertThat(Shell.filesIn(logs, ".*\\.log")).hasSizeGreaterThanOrEqualTo(2);
    }
}
