package io.dispatchery.benchmarks;

import io.dispatchery.client.ClusterExecutorService;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Large jobs, many callers and a lost executor, on two executor processes. Meant for a driver heap of 256 MB. */
public final class Scale {
    private static final int CALLS = 100_000;

    private Scale() {}

    public static void main(String[] arguments) throws Exception {
        try (Dispatchery cluster = Dispatchery.builder()
                .backend("process")
                .executors(2)
                .cores(1)
                .set("executor.memory", "2g")
                .start()) {
            cluster.awaitExecutors(2, Duration.ofMinutes(1));
            double small = microsPerTask(cluster, 100_000);
            double large = microsPerTask(cluster, 1_000_000);
            print("a task of a million: %.2f us, %.2f times a task of 100,000", large, large / small);

            double sixteen = CALLS / medianSeconds(() -> call(cluster, 16, CALLS / 16));
            double one = CALLS / 10 / medianSeconds(() -> call(cluster, 1, CALLS / 10));
            print("16 callers: %.0f tasks a second, %.2f times one caller", sixteen, sixteen / one);

            print(
                    "a 10,000 x 10,000 shuffle of 10 million records: %.1f s",
                    seconds(() -> shuffle(cluster, 10_000_000, 10_000)));
            print("from kill -9 of one executor to the right answer: %.2f s", recoverySeconds(cluster));
        }
    }

    private static double microsPerTask(Dispatchery cluster, int count) throws Exception {
        return medianSeconds(() -> check(DispatcheryPeer.tasks(cluster, count) == count * (count + 1L) / 2))
                * 1e6
                / count;
    }

    private static void call(Dispatchery cluster, int callers, int callsEach) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(callers);
        try {
            ClusterExecutorService service = cluster.executorService();
            Callable<Long> caller = () -> {
                long sum = 0;
                for (int i = 0; i < callsEach; i++) {
                    sum += service.submit(() -> 1L).get();
                }
                return sum;
            };
            for (Future<Long> sum : threads.invokeAll(Collections.nCopies(callers, caller))) {
                check(sum.get() == callsEach);
            }
        } finally {
            threads.shutdown();
        }
    }

    private static void shuffle(Dispatchery cluster, long records, int partitions) {
        check(shuffled(cluster, records, partitions).reduce(Long::sum) == records * (records - 1) / 2);
    }

    private static Dataset<Long> shuffled(Dispatchery cluster, long records, int partitions) {
        return cluster.range(records, partitions)
                .mapToPair(i -> new Pair<>(Workloads.mix(i), i))
                .partitionBy(partitions)
                .map(Pair::value);
    }

    /** A reducer kills its own executor, which holds half of the map output, and notes the time. */
    private static double recoverySeconds(Dispatchery cluster) throws IOException {
        Path marker = Files.createTempFile("dispatchery-kill", "");
        String path = marker.toString();
        try {
            long count = shuffled(cluster, 200_000, 8)
                    .mapPartitionsWithIndex((partition, records) -> {
                        if (partition == 4 && Files.size(Path.of(path)) == 0) {
                            Files.writeString(Path.of(path), Instant.now().toString());
                            Signals.send("KILL", ProcessHandle.current().pid());
                        }
                        return records;
                    })
                    .count();
            check(count == 200_000);
            return Duration.between(Instant.parse(Files.readString(marker)), Instant.now())
                            .toMillis()
                    / 1e3;
        } finally {
            Files.delete(marker);
        }
    }

    private static double medianSeconds(Work work) throws Exception {
        return Workloads.medianMillis(() -> {
                    work.run();
                    return 0L;
                })
                / 1e3;
    }

    private static double seconds(Work work) throws Exception {
        long begin = System.nanoTime();
        work.run();
        return (System.nanoTime() - begin) / 1e9;
    }

    private static void check(boolean right) {
        if (!right) {
            throw new AssertionError("a wrong answer");
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // That annotation's library is not a dependency.
    static void print(String format, Object... figures) {
        System.out.println(String.format(Locale.ROOT, format, figures));
    }

    private interface Work {
        void run() throws Exception;
    }
}
