package io.dispatchery.clusters;

import static io.dispatchery.clusters.Shell.PATIENCE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.Dispatchery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.Test;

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
    void killedApplicationFailsItsJobsWithTheOperatorsReason() throws Exception {
        try (Dispatchery cluster = start(INSTALLED)) {
            cluster.awaitExecutors(1, PATIENCE);
            Yarn.killLatest();
            awaitRemoval("the operator wants the room");
            assertThatThrownBy(() -> cluster.range(1, 1).count()).hasMessageContaining("the operator wants the room");
        }
    }

    @Test
    void twoDriversShareAJvmSucceedAndLogNoSecret() throws Exception {
        try (Dispatchery one = start(INSTALLED);
                Dispatchery other = start(INSTALLED)) {
            assertThat(other.range(3, 1).count()).isEqualTo(3);
            String secret =
                    one.submit(() -> System.getenv("DISPATCHERY_SECRET")).get();
            List<Path> logs = containerLogs();
            assertThat(logs).anyMatch(log -> log.endsWith("launch_container.sh"));
            for (Path log : logs) {
                assertThat(Files.readString(log, ISO_8859_1)).doesNotContain(secret);
            }
        }
        assertThat(Yarn.latest().getFinalApplicationStatus()).isEqualTo(FinalApplicationStatus.SUCCEEDED);
    }

    private static List<Path> containerLogs() throws IOException {
        Path mini = Manager.directory().resolve("target/test/data/mini");
        Path node = mini.resolve(Shell.filesIn(mini, "yarn-.*").get(0));
        try (Stream<Path> files = Files.walk(node.resolve("mini-logDir-nm-0_0"))) {
            return files.filter(Files::isRegularFile).toList();
        }
    }
}
