package io.dispatchery.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.event.Event.ExecutorRemoved;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.Pair;
import io.dispatchery.client.PairDataset;
import io.dispatchery.tests.support.Gate;
import io.dispatchery.tests.support.Heard;
import io.dispatchery.tests.support.Processes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The only executor process is killed, and with it goes every block. */
class OperatorsAfterLossTest {
    private static final int RECORDS = 2000;
    private static final Heard HEARD = new Heard();

    private static Dispatchery cluster;

    @BeforeAll
    static void start() {
        cluster = Processes.builder(1).plugin(HEARD.provider()).start();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    private static void killEveryExecutor() throws InterruptedException {
        for (ExecutorInfo executor : cluster.driver().cluster().executors()) {
            Processes.of(cluster, executor.id()).destroyForcibly();
            HEARD.await(ExecutorRemoved.class, removed -> removed.executorId().equals(executor.id()));
        }
    }

    /** All numbers, in other partitions each time that they are computed. */
    private static Dataset<Long> shuffledAtRandom() {
        return cluster.range(RECORDS, 2)
                .mapToPair(n -> new Pair<>(ThreadLocalRandom.current().nextLong(), n))
                .partitionBy(20)
                .values();
    }

    private static List<Long> allNumbers() {
        return LongStream.range(0, RECORDS).boxed().toList();
    }

    @Test
    void streamGoesOnIfNothingChangesAndFailsIfWhatItHandedOverDoes() throws InterruptedException {
        try (Stream<Long> steady = cluster.range(RECORDS, 2).sortBy(n -> n, 20).stream();
                Stream<Long> random = shuffledAtRandom().stream()) {
            Iterator<Long> sorted = steady.iterator();
            Iterator<Long> changing = random.iterator();
            List<Long> read = new ArrayList<>(List.of(sorted.next()));
            assertThat(changing.next()).isNotNull();

            killEveryExecutor();

            sorted.forEachRemaining(read::add);
            assertThat(read).isEqualTo(allNumbers());
            assertThatThrownBy(() -> changing.forEachRemaining(n -> {}))
                    .isInstanceOf(JobFailedException.class)
                    .hasMessageContaining("after the stream had handed it over");
        }
    }

    @Test
    void checkpointKeepsItsRecordsAndACachedSideIsMadeAgain() throws InterruptedException {
        PairDataset<Long, Long> numbered =
                shuffledAtRandom().zipWithIndex().partitionBy(3).cache().checkpoint();
        List<Pair<Long, Long>> before = numbered.collect();

        killEveryExecutor();

        assertThat(numbered.join(cluster.range(RECORDS, 2).zipWithIndex())
                        .mapValues(Pair::key)
                        .collect())
                .containsExactlyInAnyOrderElementsOf(before);
        assertThat(numbered.collect()).isEqualTo(before);
    }

    @Test
    void indexesAndASampleAgreeWithOneVersionOfAShuffleThatChanges(@TempDir Path directory) throws Exception {
        Gate reached = Gate.in(directory, "reached");
        Gate proceed = Gate.in(directory, "proceed");
        Dataset<Long> shuffled = shuffledAtRandom();
        Dataset<Long> sample = shuffled.sample(0.5, 7);
        PairDataset<Long, Long> numbered =
                sample.union(shuffled.subtract(sample)).zipWithIndex();
        int last = numbered.partitions() - 1;
        Job<List<Pair<Long, Long>>> job = numbered.mapPartitionsWithIndex((partition, records) -> {
                    if (partition == last) {
                        reached.open();
                        proceed.await();
                    }
                    return records;
                })
                .collectAsync();

        reached.await();
        killEveryExecutor();
        proceed.open();

        assertThat(job.get().stream().map(Pair::key).sorted().toList()).isEqualTo(allNumbers());
        assertThat(job.get().stream().map(Pair::value).toList()).isEqualTo(allNumbers());
    }
}
