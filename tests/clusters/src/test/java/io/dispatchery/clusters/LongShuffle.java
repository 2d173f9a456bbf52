package io.dispatchery.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.Event.ExecutorRemoved;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;

/** A shuffle whose second stage takes more than twice the minute that Slurm's partition {@code short} gives a job. */
final class LongShuffle {
    private static final int KEYS = 128;
    private static final int NUMBERS = KEYS * 80;
    private static final int MAP_TASKS = 8;

    private final List<String> removals = new CopyOnWriteArrayList<>();
    private final List<String> firstHosts = new CopyOnWriteArrayList<>();
    private final FutureTask<List<Row>> result = new FutureTask<>(this::run);
    private final Thread driver = new Thread(result, "long-shuffle");

    /** Each run of a map task leaves a file here. */
    private final Path mapRuns = Manager.directory().resolve("map-runs");

    private record Row(long key, long sum, String account) implements Serializable {}

    void start() {
        driver.start();
    }

    void stop() throws InterruptedException {
        driver.interrupt();
        driver.join();
    }

    private List<Row> run() throws Exception {
        Dispatchery.Builder builder = Dispatchery.builder()
                .backend("slurm")
                .executors(2)
                .cores(1)
                .set("executor.memory", "128m")
                .set("slurm.partition", "short")
                .set("scratch.dir", Slurm.sharedDirectory("scratch").toString())
                .plugin(Listener.named("removals", event -> {
                    if (event instanceof ExecutorRemoved removed) {
                        removals.add(removed.reason());
                    }
                }));
        Slurm.underAnotherAccount("logs", "--clusters=other").forEach(builder::set);
        String marks = Files.setAttribute(Files.createDirectory(mapRuns), "unix:mode", 0777)
                .toString();
        try (Dispatchery cluster = builder.start()) {
            cluster.awaitExecutors(2, Shell.PATIENCE);
            cluster.driver().cluster().executors().forEach(executor -> firstHosts.add(executor.host()));
            long start = System.currentTimeMillis();
            return cluster.range(NUMBERS, MAP_TASKS)
                    .mapPartitions(numbers -> {
                        Files.createTempFile(Path.of(marks), "run", "");
                        return numbers;
                    })
                    .mapToPair(number -> new Pair<>(number % KEYS, number))
                    .reduceByKey(Long::sum, KEYS)
                    .map(pair -> {
                        // Each task has its own second, so that the job takes as long on any number of executors.
                        int second = TaskContext.current().orElseThrow().partition() + 1;
                        Thread.sleep(Math.max(0, start + 1000L * second - System.currentTimeMillis()));
                        return new Row(pair.key(), pair.value(), System.getProperty("user.name"));
                    })
                    .collect();
        }
    }

    void check() throws Exception {
        List<Row> rows = result.get();
        assertThat(rows).hasSize(KEYS).extracting(Row::key).doesNotHaveDuplicates();
        for (Row row : rows) {
            assertThat(row.sum)
                    .isEqualTo(LongStream.iterate(row.key, n -> n < NUMBERS, n -> n + KEYS)
                            .sum());
        }
        assertThat(Shell.filesIn(mapRuns, ".*"))
                .as("blocks are handed over, not made again")
                .hasSize(MAP_TASKS);
        assertThat(rows).extracting(Row::account).containsOnly(Slurm.ACCOUNT);
        assertThat(firstHosts).containsExactlyInAnyOrder("10.213.0.1", "10.213.0.2");
        assertThat(removals)
                .filteredOn(reason -> reason.contains("ahead of its time limit"))
                .as("among %s", removals)
                .hasSizeGreaterThanOrEqualTo(2);
    }
}
