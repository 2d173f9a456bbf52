package io.dispatchery.clusters;

import static io.dispatchery.clusters.Shell.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SlurmIT extends Scenario {
    SlurmIT() {
        super(new Slurm());
    }

    @Test
    void unknownPartitionIsRefusedInSlurmsWords() {
        assertFailure(Map.of("slurm.partition", "nowhere"))
                .hasMessageContaining("invalid partition specified: nowhere");
    }

    @Test
    void requestThatWouldStayQueuedForEverIsRefused() {
        assertFailure(Map.of("slurm.time", "48h", "slurm.poll.interval", "100ms"))
                .hasMessageContaining("PartitionTimeLimit");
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
        try (Dispatchery cluster =
                start(Map.of("executors", "2", "slurm.time", "10m", "slurm.log.dir", logs.toString()))) {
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
