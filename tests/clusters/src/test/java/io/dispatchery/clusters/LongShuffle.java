package io.dispatchery.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.Event.ExecutorRemoved;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import java.io.Serializable;
import java.util.ArrayList;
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
    private final FutureTask<List<Row>> result = new FutureTask<>(this::run);
    private final Thread driver = new Thread(result, "long-shuffle");

    /** @param stamps the sum of a stamp for each number, which would differ if a map task ran again */
    private record Row(long key, long sum, long stamps, String account, String node) implements Serializable {}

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
        try (Dispatchery cluster = builder.start()) {
            cluster.awaitExecutors(2, Shell.PATIENCE);
            long start = System.currentTimeMillis();
            return cluster.range(NUMBERS, MAP_TASKS)
                    .mapPartitions(numbers -> {
                        long stamp = System.nanoTime();
                        List<Pair<Long, Pair<Long, Long>>> pairs = new ArrayList<>();
                        numbers.forEachRemaining(
                                number -> pairs.add(new Pair<>(number % KEYS, new Pair<>(number, stamp))));
                        return pairs.iterator();
                    })
                    .mapToPair(pair -> pair)
                    .reduceByKey((a, b) -> new Pair<>(a.key() + b.key(), a.value() + b.value()), KEYS)
                    .map(pair -> {
                        // Each task has its own second, so that the job takes as long on any number of executors.
                        int second = TaskContext.current().orElseThrow().partition() + 1;
                        Thread.sleep(Math.max(0, start + 1000L * second - System.currentTimeMillis()));
                        return new Row(
                                pair.key(),
                                pair.value().key(),
                                pair.value().value(),
                                System.getProperty("user.name"),
                                System.getenv("SLURMD_NODENAME"));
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
        assertThat(rows).extracting(Row::stamps).containsOnly(rows.get(0).stamps);
        assertThat(rows).extracting(Row::account).containsOnly(Slurm.ACCOUNT);
        assertThat(rows).extracting(Row::node).containsOnly("o1", "o2");
        assertThat(removals)
                .filteredOn(reason -> reason.contains("ahead of its time limit"))
                .as("among %s", removals)
                .hasSizeGreaterThanOrEqualTo(2);
    }
}
