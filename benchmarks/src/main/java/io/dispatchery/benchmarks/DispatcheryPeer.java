package io.dispatchery.benchmarks;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** The workloads through Dispatchery's front door, on default settings. Arguments: mode, workloads. */
public final class DispatcheryPeer {
    public static void main(String[] args) throws Exception {
        boolean local = args[0].equals("local");
        int executors = local ? 1 : 2;
        try (Dispatchery cluster = Dispatchery.builder()
                .backend(local ? "local" : "process")
                .executors(executors)
                .cores(2 / executors)
                .set("executor.memory", "2g")
                .start()) {
            cluster.awaitExecutors(executors, Duration.ofMinutes(1));
            tasks(cluster, 2);
            Workloads.reportStart();
            for (String name : List.of(args).subList(1, args.length)) {
                switch (name) {
                    case "start" -> {}
                    case "tasks" -> Workloads.time(name, () -> tasks(cluster, Workloads.TASKS));
                    case "call" ->
                        Workloads.latency(name, Integer.getInteger("calls", Workloads.CALLS), () -> tasks(cluster, 1));
                    case "busy" -> Workloads.report(name, busyPercent(cluster), 0);
                    case "stages" -> Workloads.latency(name, 200, () -> reduce(cluster, 400, 100, 4));
                    case "reduce" ->
                        Workloads.time(
                                name,
                                () -> reduce(
                                        cluster,
                                        Workloads.REDUCE_RECORDS,
                                        Workloads.REDUCE_KEYS,
                                        Workloads.PARTITIONS));
                    case "sort" -> Workloads.time(name, () -> sort(cluster));
                    case "wide" -> Workloads.time(name, () -> wide(cluster));
                    case "strings" -> Workloads.time(name, () -> strings(cluster));
                    case "records" -> Workloads.time(name, () -> records(cluster));
                    case "uneven" ->
                        Workloads.time(
                                name,
                                () -> cluster.range(Workloads.UNEVEN_TASKS, Workloads.UNEVEN_TASKS)
                                        .map(Workloads::unevenWork)
                                        .reduce(Long::sum));
                    case "chain" -> Workloads.time(name, () -> Graphs.chain(cluster));
                    case "tree" -> Workloads.time(name, () -> Graphs.tree(cluster));
                    case "stencil" -> Workloads.time(name, () -> Graphs.stencil(cluster));
                    case "steer" -> Workloads.time(name, () -> Graphs.steer(cluster));
                    case "big" -> Workloads.time(name, () -> Graphs.big(cluster));
                    case "shortest" -> Workloads.report(name, Graphs.shortestEfficientTask(cluster), 0);
                    case "actor" -> Workloads.time(name, () -> Graphs.actor(cluster));
                    default -> Workloads.time(name, new EverydayJobs(cluster).named(name));
                }
            }
        }
    }

    static long tasks(Dispatchery cluster, int count) {
        return cluster.range(count, count).map(i -> i + 1).collect().stream()
                .mapToLong(n -> n)
                .sum();
    }

    /** The share of two slots' time that a job of 1 ms tasks uses, from its submission to its result: a median of 3. */
    private static double busyPercent(Dispatchery cluster) {
        double[] shares = new double[5];
        for (int run = 0; run < shares.length; run++) {
            long start = System.nanoTime();
            long busy = cluster.range(2_000, 2_000).map(i -> spin()).reduce(Long::sum);
            shares[run] = 100.0 * busy / (2 * (System.nanoTime() - start));
        }
        // The first two runs warm up.
        Arrays.sort(shares, 2, 5);
        return shares[3];
    }

    /** Computes for a millisecond, and returns how many nanoseconds that took. */
    private static long spin() {
        long start = System.nanoTime();
        long took;
        do {
            took = System.nanoTime() - start;
        } while (took < 1_000_000);
        return took;
    }

    private static long reduce(Dispatchery cluster, long records, long keys, int partitions) {
        return cluster.range(records, partitions)
                .mapToPair(i -> new Pair<>(Workloads.mix(i) % keys, 1L))
                .reduceByKey(Long::sum, partitions)
                .map(pair -> pair.key() * pair.value() * pair.value())
                .reduce(Long::sum);
    }

    private static long strings(Dispatchery cluster) {
        return cluster.range(Workloads.GENERAL_RECORDS, Workloads.PARTITIONS)
                .mapToPair(i -> new Pair<>(Workloads.word(i), 1L))
                .reduceByKey(Long::sum, Workloads.PARTITIONS)
                .map(pair -> pair.key().hashCode() * pair.value())
                .reduce(Long::sum);
    }

    private static long records(Dispatchery cluster) {
        return cluster.range(Workloads.GENERAL_RECORDS, Workloads.PARTITIONS)
                .mapToPair(i -> new Pair<>(Workloads.mix(i) % Workloads.GENERAL_KEYS, Workloads.Total.of(i)))
                .reduceByKey(Workloads.Total::plus, Workloads.PARTITIONS)
                .map(pair -> pair.key() * pair.value().count() + pair.value().sum())
                .reduce(Long::sum);
    }

    private static long sort(Dispatchery cluster) {
        List<long[]> parts = cluster.range(Workloads.SORT_RECORDS, Workloads.PARTITIONS)
                .mapToPair(i -> new Pair<>(Workloads.mix(i), Workloads.sortValue(Workloads.mix(i))))
                .sortByKey(Workloads.PARTITIONS)
                .mapPartitions(part -> List.of(Workloads.orderedHash(part, record -> record.key() + record.value()[0]))
                        .iterator())
                .collect();
        return Workloads.joinOrderedHashes(parts);
    }

    private static long wide(Dispatchery cluster) {
        return cluster.range(Workloads.WIDE_RECORDS, Workloads.WIDE_PARTITIONS)
                .mapToPair(i -> new Pair<>(Workloads.mix(i), i))
                .partitionBy(Workloads.WIDE_PARTITIONS)
                .map(pair -> pair.key() ^ pair.value())
                .reduce(Long::sum);
    }
}
