package io.dispatchery.clusters;

import static io.dispatchery.clusters.Shell.PATIENCE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.contentOf;

import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class YarnIT extends Scenario {
    private static final Map<String, String> INSTALLED = Map.of("node.classpath", Manager.INSTALLED_JARS);

    YarnIT() {
        super(new Yarn());
    }

    @Test
    void unknownQueueIsRefusedInYarnsWords() {
        assertFailure(Map.of("yarn.queue", "nowhere")).hasMessageContaining("unknown queue: nowhere");
    }

    @Test
    void containerAboveTheLimitIsRefused() {
        assertFailure(Map.of("executor.memory", "64g")).hasMessageContaining("YARN allows at most");
    }

    @Test
    void outOfMemoryKillIsNamedAndFailsTheApplication() throws Exception {
        assertMemoryHogFails(INSTALLED).hasMessageContaining("ran alone");
        awaitRemoval("beyond the 'PHYSICAL' memory limit");
        assertThat(Yarn.latest().getFinalApplicationStatus()).isEqualTo(FinalApplicationStatus.FAILED);
        assertThat(Yarn.latest().getDiagnostics()).contains("ran alone");
    }

    @Test
    void killedApplicationFailsAJobWithTheOperatorsReasonAndTheNextTriesAgain() throws Exception {
        try (Dispatchery cluster = start(INSTALLED)) {
            cluster.awaitExecutors(1, PATIENCE);
            Yarn.killLatest();
            awaitRemoval("the operator wants the room");
            assertThatThrownBy(() -> cluster.range(1, 1).count()).hasMessageContaining("the operator wants the room");
            assertThat(cluster.range(3, 1).count()).isEqualTo(3);
        }
    }

    @Test
    void applicationThatYarnFailedIsReplaced() throws Exception {
        try (Dispatchery cluster = start(INSTALLED);
                YarnClient client = Yarn.connect()) {
            cluster.awaitExecutors(1, PATIENCE);
            ApplicationReport first = Yarn.latest();
            client.failApplicationAttempt(first.getCurrentApplicationAttemptId());
            awaitRemoval(first.getApplicationId() + " as FAILED");
            assertThat(cluster.range(3, 1).count()).isEqualTo(3);
            assertThat(Yarn.latest().getApplicationId()).isGreaterThan(first.getApplicationId());
        }
    }

    @Test
    void limitOnApplicationsIsWaitedOut() throws Exception {
        Dispatchery holder = start(installed("yarn.queue", "single"));
        try (holder;
                Dispatchery cluster = start(installed("yarn.queue", "single"))) {
            Job<Long> job = cluster.range(3, 1).countAsync();
            awaitExplanation(job, "already has 1 applications");
            holder.close();
            assertThat(job.get()).isEqualTo(3);
        }
    }

    @Test
    void failOverKeepsExecutorsAndIsWaitedOutByNewDrivers(@TempDir Path impatient) throws Exception {
        YarnConfiguration configuration = Yarn.configuration();
        configuration.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 400);
        try (OutputStream out = Files.newOutputStream(impatient.resolve("yarn-site.xml"))) {
            configuration.writeXml(out);
        }
        Map<String, String> settings = installed("yarn.conf.dir", impatient.toString());
        ApplicationId application;
        try (Dispatchery before = start(settings)) {
            long process = before.submit(() -> ProcessHandle.current().pid()).get();
            application = Yarn.latest().getApplicationId();
            Yarn.setActive("rm0", false);
            Yarn.setActive("rm1", false);
            try (Dispatchery during = start(settings)) {
                Job<Long> job = during.range(3, 1).countAsync();
                try {
                    awaitExplanation(
                            job, "cannot submit the application to YARN at 127.0.0.1:18030 or 127.0.0.1:18035");
                } finally {
                    Yarn.setActive("rm1", true);
                }
                assertThat(job.get()).isEqualTo(3);
            }
            assertThat(before.submit(() -> ProcessHandle.current().pid()).get()).isEqualTo(process);
            before.resize(2);
            before.awaitExecutors(2, PATIENCE);
        }
        try (YarnClient client = Yarn.connect()) {
            assertThat(client.getApplicationReport(application).getFinalApplicationStatus())
                    .isEqualTo(FinalApplicationStatus.SUCCEEDED);
        }
    }

    @Test
    void nodeWhoseLaunchFailedIsPassedOver(@TempDir Path directory) throws Exception {
        Path java = Files.writeString(directory.resolve("java"), """
                #!/bin/sh
                broken=$(dirname "$0")/broken
                [ -e "$broken" ] && ! grep -qx "$NM_PORT" "$broken" && exec '%s/bin/java' "$@"
                echo "$NM_PORT" >> "$broken"
                exit 1
                """.formatted(System.getProperty("java.home")));
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
        try (Dispatchery cluster = start(installed("node.java", java.toString()))) {
            cluster.awaitExecutors(1, PATIENCE);
            cluster.resize(4);
            cluster.awaitExecutors(4, PATIENCE);
        }
        assertThat(Files.readAllLines(directory.resolve("broken"))).hasSize(1);
    }

    @Test
    void sweepTakesOnlyWhatThisClusterHasForgotten(@TempDir Path staging) throws Exception {
        Map<String, String> settings = Map.of("yarn.staging.dir", staging.toString(), "executors", "0");
        try (Dispatchery living = start(settings)) {
            String own = Shell.filesIn(staging, ".*").get(0);
            List<String> others = List.of("application_1_0001", "application_1_0002-other-cluster");
            for (String name : others) {
                Files.createDirectory(staging.resolve(name));
            }
            Files.createDirectory(staging.resolve("application_1_0003" + own.substring(own.indexOf('-'))));
            try (Dispatchery next = start(settings)) {
                Shell.awaitSize(0, () -> Shell.filesIn(staging, "application_1_0003.*"));
            }
            assertThat(Shell.filesIn(staging, ".*")).hasSize(3).contains(own).containsAll(others);
        }
    }

    @Test
    void longClassPathStartsAndSpillsGoToTheContainersDirectory() throws Exception {
        String entries = IntStream.range(0, 1_410)
                .mapToObj(index -> "/nowhere/%087d.jar".formatted(index))
                .collect(Collectors.joining(","));
        try (Dispatchery cluster = start(installed("executor.classpath", entries))) {
            assertThat(cluster.submit(
                                    () -> System.getProperty("java.class.path").length())
                            .get())
                    .isGreaterThan(141_000);
            assertThat(cluster.submit(() -> TaskContext.current()
                                    .orElseThrow()
                                    .scratchDirectory()
                                    .toString())
                            .get())
                    .startsWith(
                            cluster.submit(() -> System.getenv("LOCAL_DIRS")).get() + "/container_");
        }
    }

    @Test
    void driverThatAManifestLoadsHasExecutors(@TempDir Path directory) throws Exception {
        Path lib = Manager.PROJECT.resolve("cli/target/lib");
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes()
                .put(
                        Attributes.Name.CLASS_PATH,
                        Shell.filesIn(lib, ".*jar").stream()
                                .map(name -> lib.resolve(name).toUri().toString())
                                .collect(Collectors.joining(" ")));
        Path jar = directory.resolve("launcher.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        List<String> command = Submission.command(manager, "run", "pi", "--executors", "1");
        command.subList(0, 2).clear();
        command.addAll(
                0, List.of(System.getProperty("java.home") + "/bin/java", "-cp", jar + ":", "io.dispatchery.cli.Main"));
        assertThat(Shell.run(command.toArray(String[]::new))).anyMatch(line -> line.contains("3.1"));
    }

    @Test
    void secretIsNotStagedAndOnlyItsOwnerReadsTheScript(@TempDir Path staging) throws Exception {
        try (Dispatchery cluster = start(Map.of("yarn.staging.dir", staging.toString()))) {
            String secret =
                    cluster.submit(() -> System.getenv("DISPATCHERY_SECRET")).get();
            assertThat(filesBelow(staging)).isNotEmpty().noneMatch(file -> holds(file, secret));
            assertThat(cluster.submit(() -> PosixFilePermissions.toString(
                                    Files.getPosixFilePermissions(Path.of("executor.sh"))))
                            .get())
                    .isEqualTo("rw-------");
        }
    }

    @Test
    void twoDriversShareAJvmSucceedAndLogNoSecret() throws Exception {
        try (Dispatchery one = start(INSTALLED);
                Dispatchery other = start(INSTALLED)) {
            assertThat(other.range(3, 1).count()).isEqualTo(3);
            String secret =
                    one.submit(() -> System.getenv("DISPATCHERY_SECRET")).get();
            assertThat(containerLogs())
                    .anyMatch(log -> log.endsWith("launch_container.sh"))
                    .noneMatch(log -> holds(log, secret));
        }
        assertThat(Yarn.latest().getFinalApplicationStatus()).isEqualTo(FinalApplicationStatus.SUCCEEDED);
    }

    private static Map<String, String> installed(String key, String value) {
        return Map.of("node.classpath", Manager.INSTALLED_JARS, key, value);
    }

    private static List<Path> containerLogs() throws IOException {
        Path mini = Manager.directory().resolve("target/test/data/mini");
        Path node = mini.resolve(Shell.filesIn(mini, "yarn-.*").get(0));
        List<Path> logs = new ArrayList<>();
        for (String name : Shell.filesIn(node, "mini-logDir-.*")) {
            logs.addAll(filesBelow(node.resolve(name)));
        }
        return logs;
    }

    private static boolean holds(Path file, String text) {
        return contentOf(file.toFile(), ISO_8859_1).contains(text);
    }

    private static void awaitExplanation(Job<?> job, String words) throws Exception {
        Shell.awaitSize(
                0,
                () -> Stream.of(job.explain())
                        .filter(text -> !text.contains(words))
                        .toList());
    }

    private static List<Path> filesBelow(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(Files::isRegularFile).toList();
        }
    }
}
