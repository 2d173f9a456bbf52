package io.dispatchery.backend.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.backend.slurm.JobStatus.Phase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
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
        assertThat(job.options())
                .contains("--cpus-per-task=4", "--mem=1408M", "--partition=big one", "--account=lab", "--time=2")
                .contains("--gres=gpu:a100:2", "--qos=low", "--constraint=a|b", "--output=/logs/5%%j.log");
        assertThat(job.options() + job.script()).doesNotContain("hush");
        assertThat(job.options()).contains("--open-mode=append");
        assertThat(job.script()).contains("export DISPATCHERY_LOG_FILE='/logs/5%j.log'");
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

    private int runScript(String executor, Path log) throws Exception {
        Path java = Files.writeString(directory.resolve("java"), "#!/bin/sh\nfor home; do :; done\n" + executor);
        assertThat(java.toFile().setExecutable(true)).isTrue();
        Settings settings = Settings.of(Map.of(
                "node.java",
                java.toString(),
                "scratch.dir",
                directory.resolve("scratch").toString()));
        return new ProcessBuilder("sh", "-c", new BatchJob(LAUNCH, settings, "lib/*", log, false).script())
                .start()
                .waitFor();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            1|PENDING||Resources;                        QUEUED;  Slurm job 1 is PENDING (Resources)
            1|PENDING||ReqNodeNotAvail, Reserved|x;      QUEUED;  (ReqNodeNotAvail, Reserved|x)
            1|PENDING||QOSMaxCpuPerUserLimit;            QUEUED;  QOSMaxCpuPerUserLimit
            1|PENDING||QOSMaxWallDurationPerJobLimit;    REFUSED; QOSMaxWallDurationPerJobLimit
            1|CONFIGURING|n1|None;                       QUEUED;  on n1 is CONFIGURING
            1|SUSPENDED|n1|None;                         RUNNING; SUSPENDED
            1|COMPLETING|n1|None;                        ENDING;  COMPLETING
            1|OUT_OF_MEMORY|n1|OutOfMemory;              FAILED;  OUT_OF_MEMORY (see the settings executor.memory
            1|TIMEOUT|n1|TimeLimit;                      TAKEN;   its time limit
            1|PREEMPTED|n1|None;                         TAKEN;   ended as PREEMPTED
            1|NODE_FAIL|n1|NodeDown;                     TAKEN;   NODE_FAIL (NodeDown)
            """)
    void stateIsUnderstood(String line, Phase phase, String words) {
        JobStatus status = JobStatus.parse("CLUSTER: a\n" + line).get(0);
        assertThat(status.phase()).isEqualTo(phase);
        assertThat(status.describe()).contains(words);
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
