package io.dispatchery.backend.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.backend.slurm.JobStatus.Phase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlurmTest {
    private static final ExecutorLaunch LAUNCH = ExecutorLaunch.builder("app", "7")
            .profile(ExecutorProfile.of(4, 1L << 30))
            .mainClass("Main")
            .credentials(Map.of("SECRET", "hush"))
            .build();

    private static final ExecutorLaunch WITH_GPUS = LAUNCH.toBuilder()
            .profile(LAUNCH.profile().withResource("gpu", List.of("0", "1")).withResource("fpga", List.of("a", "b")))
            .build();

    @TempDir
    Path directory;

    @Test
    void settingsBecomeOptions() {
        Settings settings = Settings.of(Map.of(
                "slurm.partition", "big one",
                "slurm.account", "lab",
                "slurm.time", "61s",
                "slurm.gpus", "a100:2",
                "slurm.options", "--qos=low '--constraint=a|b'"));
        BatchJob job = new BatchJob(LAUNCH, settings, "lib/*", Path.of("/logs/5%j.log"), false);
        List<String> options = job.options(new UserOptions(settings.get(SlurmProvider.OPTIONS), Map.of()));
        assertThat(options)
                .contains("--cpus-per-task=4", "--mem=1408M", "--partition=big one", "--account=lab", "--time=2")
                .contains("--gres=gpu:a100:2", "--qos=low", "--constraint=a|b", "--output=/logs/5%%j.log");
        assertThat(options + job.script(true)).doesNotContain("hush");
        assertThat(options).contains("--open-mode=append");
        assertThat(job.script(true)).contains("export DISPATCHERY_LOG_FILE='/logs/5%j.log'");
    }

    @Test
    void scriptEndsWithItsExecutorsStatusAndDeletesItsFiles() throws Exception {
        Path log = Files.createFile(directory.resolve("log"));
        assertThat(runScript("touch \"$home/block\"; exit 37", log)).isEqualTo(37);
        assertThat(directory.resolve("scratch")).isEmptyDirectory();
        assertThat(log).exists();
    }

    @Test
    void scriptKillsAStuckExecutorOnRequest() throws Exception {
        String stuck = "trap '' TERM; while :; do kill -USR1 $PPID; sleep 0.1; done";
        assertThat(runScript(stuck, directory.resolve("log"))).isEqualTo(137);
        assertThat(directory.resolve("scratch")).isEmptyDirectory();
    }

    @Test
    void scriptDeletesTheLogOfAnExecutorThatOutlivedItsDriver() throws Exception {
        Path log = Files.createFile(directory.resolve("log"));
        runScript("rmdir \"$home\"", log);
        assertThat(log).doesNotExist();
    }

    @Test
    void filesGoToTheJobsOwnScratchSpaceIfItCanBeUsed() throws Exception {
        String own = directory.resolve("job's own").toString();
        String general = directory.resolve("tmp").toString();
        assertThat(arguments(LAUNCH, Map.of("SLURM_TMPDIR", own, "TMPDIR", general), true))
                .contains("--home " + own + "/");
        assertThat(arguments(LAUNCH, Map.of("SLURM_TMPDIR", "/dev/null/gone", "TMPDIR", general), true))
                .contains("--home " + general + "/");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            CUDA_VISIBLE_DEVICES; 0,1
            ROCR_VISIBLE_DEVICES; 2,3
            ZE_AFFINITY_MASK;     1,3
            GPU_DEVICE_ORDINAL;   3
            SLURM_JOB_GPUS;       4,5
            """)
    void executorOffersTheGpusThatSlurmNames(String variable, String devices) throws Exception {
        Map<String, String> environment = new HashMap<>(Map.of("SLURM_JOB_GPUS", "2,3"));
        environment.put(variable, devices);
        assertThat(arguments(WITH_GPUS, environment, true))
                .contains("--set executor.resources=fpga=a,b,gpu=" + devices + " ");
    }

    @Test
    void gpusThatSlurmDidNotGiveAreOfferedOnlyIfItManagesNone() throws Exception {
        assertThat(arguments(WITH_GPUS, Map.of("CUDA_VISIBLE_DEVICES", "NoDevFiles"), true))
                .contains("Slurm gave its job none")
                .doesNotContain("Main");
        assertThat(arguments(WITH_GPUS, Map.of(), false)).contains("Main --home");
    }

    @ParameterizedTest
    @CsvSource({"'', 0", "0, 0", "2, 2", "a100:3, 3", "a100, 1"})
    void gpusOfTheSettingAreCounted(String asked, int count) {
        assertThat(Gpus.addTo(LAUNCH.profile(), asked).resources().getOrDefault("gpu", List.of()))
                .hasSize(count);
    }

    /** What a job prints, if its executor prints its arguments. */
    private String arguments(ExecutorLaunch launch, Map<String, String> environment, boolean managesGpus)
            throws Exception {
        Settings settings = Settings.of(Map.of("node.java", "echo"));
        String script = new BatchJob(launch, settings, "lib/*", directory.resolve("log"), false).script(managesGpus);
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", script).redirectErrorStream(true);
        builder.environment().keySet().removeAll(Gpus.VARIABLES);
        builder.environment().putAll(environment);
        return new String(builder.start().getInputStream().readAllBytes(), UTF_8);
    }

    private int runScript(String executor, Path log) throws Exception {
        Path java = Files.writeString(directory.resolve("java"), "#!/bin/sh\nfor home; do :; done\n" + executor);
        assertThat(java.toFile().setExecutable(true)).isTrue();
        Settings settings = Settings.of(Map.of(
                "node.java",
                java.toString(),
                "scratch.dir",
                directory.resolve("scratch").toString()));
        return new ProcessBuilder("sh", "-c", new BatchJob(LAUNCH, settings, "lib/*", log, false).script(true))
                .start()
                .waitFor();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            PENDING||NONE|Resources;                     QUEUED;  Slurm job 1 is PENDING (Resources)
            PENDING||NONE|ReqNodeNotAvail, Reserved|x;   QUEUED;  (ReqNodeNotAvail, Reserved|x)
            PENDING||NONE|QOSMaxCpuPerUserLimit;         QUEUED;  QOSMaxCpuPerUserLimit
            PENDING||NONE|QOSMaxNodePerUserLimit;        QUEUED;  QOSMaxNodePerUserLimit
            PENDING||NONE|AssocMaxJobsLimit;             QUEUED;  AssocMaxJobsLimit
            PENDING||NONE|QOSGrpCPUMinutesLimit;         QUEUED;  QOSGrpCPUMinutesLimit
            PENDING||NONE|QOSMaxWallDurationPerJobLimit; REFUSED; QOSMaxWallDurationPerJobLimit
            PENDING||NONE|QOSMinGRES;                    REFUSED; QOSMinGRES
            PENDING||NONE|AssocMaxMemPerNode;            REFUSED; AssocMaxMemPerNode
            PENDING||NONE|BadConstraints;                REFUSED; BadConstraints
            PENDING||NONE|InvalidQOS;                    REFUSED; InvalidQOS
            PENDING||NONE|InvalidAccount;                REFUSED; InvalidAccount
            PENDING||NONE|AccountNotAllowed;             REFUSED; AccountNotAllowed
            PENDING||NONE|DependencyNeverSatisfied;      REFUSED; DependencyNeverSatisfied
            PENDING||NONE|ReservationDeleted;            REFUSED; ReservationDeleted
            CONFIGURING|n1|NONE|None;                    QUEUED;  on n1 is CONFIGURING
            SUSPENDED|n1|NONE|None;                      RUNNING; SUSPENDED
            COMPLETING|n1|NONE|TimeLimit;                ENDING;  COMPLETING
            COMPLETING|n1|NONE|NonZeroExitCode;          FAILED;  ended as FAILED
            OUT_OF_MEMORY|n1|NONE|OutOfMemory;           FAILED;  OUT_OF_MEMORY (see the settings executor.memory
            TIMEOUT|n1|1000|TimeLimit;                   TAKEN;   its time limit
            PREEMPTED|n1|NONE|None;                      TAKEN;   ended as PREEMPTED
            NODE_FAIL|n1|NONE|NodeDown;                  TAKEN;   NODE_FAIL (NodeDown)
            """)
    void stateIsUnderstood(String line, Phase phase, String words) {
        JobStatus status = JobStatus.parse("CLUSTER: a\n1|a|" + line).get(0);
        assertThat(status.phase()).isEqualTo(phase);
        assertThat(status.describe()).contains(words);
    }

    @ParameterizedTest
    @CsvSource({"1058, PT58S", "990, PT0S", "NONE,", "N/A,"})
    void timeLeftIsUnderstood(String time, @Nullable Duration left) {
        assertThat(new JobStatus("1", "a", "RUNNING", "n1", time, "None").timeLeft(Instant.ofEpochSecond(1000)))
                .isEqualTo(Optional.ofNullable(left));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            false | QOSMaxSubmitJobPerUserLimit; Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)
            false | AssocGrpSubmitJobsLimit; Job violates accounting/QOS policy
            false | MaxSubmitJobsPerAccount; Job violates accounting/QOS policy
            false | Unable to contact slurm controller (connect failure)
            false | Socket timed out on send/recv operation
            false | Required partition not available (inactive or drain)
            false | System submissions disabled
            false | Munge encode failed: No such file or directory; Invalid authentication credential
            false | 'far' can't be reached now, or it is an invalid entry for --cluster.
            true  | No cluster 'far' known by database.
            true  | QOSMinGRES; Job violates accounting/QOS policy
            true  | QOSMaxGRESPerUser; Job violates accounting/QOS policy
            true  | Invalid account or account/partition combination specified
            true  | Invalid qos specification
            true  | Requested time limit is invalid (missing or exceeds some limit)
            true  | Requested node configuration is not available
            true  | User's group not permitted to use this partition
            true  | unrecognized option '--bogus'
            true  | fetch_config: DNS SRV lookup failed
            """)
    void errorIsKnownToLastOrNot(boolean lasting, String words) {
        assertThat(Refusals.isLastingError(new Commands.Failure(words))).isEqualTo(lasting);
    }

    @Test
    void usersChoicesAreFoundInEachSpelling() throws Exception {
        Map<String, String> environment = Map.of("SLURM_CLUSTERS", "default");
        assertThat(new UserOptions(List.of("--cluster-constraint=x"), environment).clusters())
                .isEqualTo("default");
        for (String words : List.of("-Ma,b", "-M a,b", "--clusters a,b", "-Mc --cluster=a,b")) {
            assertThat(new UserOptions(List.of(words.split(" ")), environment).clusters())
                    .isEqualTo("a,b");
        }
        Path file = Files.writeString(directory.resolve("nodes"), "# slow\nn[1,3]\nn7\n");
        assertThat(new UserOptions(List.of("-x", file.toString(), "--exclusive"), Map.of()).excludedNodes())
                .isEqualTo("n[1,3],n7");
    }

    @Test
    void pausesDoubleUntilSomethingHappens() throws Exception {
        PollSchedule schedule = new PollSchedule(Duration.ofSeconds(2));
        // A closed one counts its polls without waiting.
        schedule.close();
        List<Long> seconds = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            seconds.add(Duration.ofNanos(schedule.pauseNanos()).toSeconds());
            schedule.await();
        }
        assertThat(seconds).containsExactly(2L, 4L, 8L, 16L, 30L, 30L);
        schedule.hurry();
        assertThat(Duration.ofNanos(schedule.pauseNanos())).hasMillis(500);
        schedule.await();
        assertThat(Duration.ofNanos(schedule.pauseNanos())).hasSeconds(1);
    }

    @Test
    void exitCodeIsNotMistakenForTheDerivedOne() {
        assertThat(Slurm.describeExitIn("DerivedExitCode=0:0 ExitCode=3:0")).isEqualTo(", with status 3");
        assertThat(Slurm.describeExitIn("Reboot=0 ExitCode=0:9")).isEqualTo(", by signal 9");
    }

    @Test
    void jobNameIsOneNameAndNoPath() {
        assertThat(SlurmBackend.jobName("../a,b %j", "app-1")).isEqualTo("___a_b__j-app-1");
    }

    @Test
    void commandThatFailsIsMissingOrHangsIsExplained() {
        Commands commands = new Commands(() -> directory);
        assertThatThrownBy(() -> commands.run(List.of("sh", "-c", "echo no such account >&2; exit 1")))
                .hasMessage("sh failed: no such account");
        assertThatThrownBy(() -> commands.run(List.of("no-such-sbatch"))).hasMessageContaining("on the PATH");
        assertThatThrownBy(() -> commands.run(List.of("sleep", "600"), "", Map.of(), Duration.ofMillis(10)))
                .hasMessageContaining("no answer");
        assertThat(directory).isEmptyDirectory();
    }
}
