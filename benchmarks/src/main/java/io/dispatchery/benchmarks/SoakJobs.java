package io.dispatchery.benchmarks;

import static java.nio.file.StandardOpenOption.APPEND;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.client.Actor;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.JobOptions;
import io.dispatchery.client.LongAccumulator;
import io.dispatchery.client.Pair;
import io.dispatchery.client.Ref;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** What the soak runs. Each job checks its own answer, and returns its name. */
final class SoakJobs {
    static final Duration HANG = Duration.ofMinutes(3);

    /** So many longs are a value that stays on its executor. */
    private static final int LARGE = 4_096;

    private final Dispatchery cluster;
    private final Random random = new Random(1);

    SoakJobs(Dispatchery cluster) {
        this.cluster = cluster;
    }

    List<Callable<String>> all() {
        return List.of(this::shuffle, this::graph, this::recursion, this::actor);
    }

    private String shuffle() throws Exception {
        long records = 20_000L + random.nextInt(200_000);
        LongAccumulator seen = cluster.longAccumulator("seen");
        Dataset<Long> scattered = cluster.range(records, 2 + random.nextInt(10))
                .mapToPair(i -> {
                    seen.add(1);
                    return new Pair<>(ThreadLocalRandom.current().nextInt(), i);
                })
                .partitionBy(2 + random.nextInt(10))
                .map(Pair::value);
        Dataset<Long> source = random.nextBoolean() ? scattered.cache() : scattered;
        try {
            List<Pair<Long, Long>> sums = await(source.mapToPair(i -> new Pair<>(i % 100, Workloads.mix(i)))
                    .reduceByKey(Long::sum, 4)
                    .sortByKey(3)
                    .collectAsync());
            long[] expected = new long[100];
            LongStream.range(0, records).forEach(i -> expected[(int) (i % 100)] += Workloads.mix(i));
            check(
                    sums.equals(IntStream.range(0, 100)
                            .mapToObj(key -> new Pair<>((long) key, expected[key]))
                            .toList()),
                    "wrong sums");
            check(seen.value() == records, seen.value() + " records were counted for " + records);
            return "shuffles";
        } finally {
            source.uncache();
        }
    }

    /** Every value carries the first one's random mark, so one that was made from two versions of it shows. */
    private String graph() throws Exception {
        List<Ref<long[]>> refs = new ArrayList<>();
        refs.add(cluster.compute(() -> value(LARGE, ThreadLocalRandom.current().nextLong(), 1)));
        long[] expected = new long[200 + random.nextInt(2_000)];
        expected[0] = 1;
        for (int i = 1; i < expected.length; i++) {
            int left = random.nextInt(i);
            int right = random.nextInt(i);
            int length = random.nextBoolean() ? LARGE : 2;
            expected[i] = Workloads.mix(expected[left] + expected[right]);
            refs.add(cluster.compute(
                    refs.get(left),
                    refs.get(right),
                    (a, b) -> value(length, markOf(a, b), Workloads.mix(a[1] + b[1]))));
        }
        try (Ref<Long> total = cluster.compute(refs, values -> {
            values.forEach(each -> markOf(each, values.get(0)));
            return values.stream().mapToLong(each -> each[1]).sum();
        })) {
            refs.forEach(Ref::close);
            check(await(total) == Arrays.stream(expected).sum(), "a wrong total");
        }
        return "graphs";
    }

    private static long[] value(int length, long mark, long number) {
        return Arrays.copyOf(new long[] {mark, number}, length);
    }

    private static long markOf(long[] one, long[] other) {
        check(one[0] == other[0], "a function saw two versions of one value");
        return one[0];
    }

    private String recursion() throws Exception {
        Dispatchery captured = cluster;
        int count = 50 + random.nextInt(500);
        try (Ref<long[]> all = cluster.compute(() -> mixed(captured, 0, count))) {
            long[] expected =
                    LongStream.range(0, count * 100L).map(Workloads::mix).toArray();
            check(Arrays.equals(await(all), expected), "wrong values from subtasks");
        }
        return "recursions";
    }

    /** Each leaf makes a hundred numbers, so that values are small near the leaves and large near the root. */
    private static long[] mixed(Dispatchery cluster, int from, int to) throws InterruptedException, ExecutionException {
        if (to - from == 1) {
            return LongStream.range(from * 100L, to * 100L).map(Workloads::mix).toArray();
        }
        int middle = (from + to) / 2;
        Ref<long[]> left = cluster.compute(() -> mixed(cluster, from, middle));
        Ref<long[]> right = cluster.compute(() -> mixed(cluster, middle, to));
        return LongStream.concat(Arrays.stream(left.get()), Arrays.stream(right.get()))
                .toArray();
    }

    /** The calls leave their numbers in a file, which shows one that ran twice even if its objects are gone. */
    private String actor() throws Exception {
        Path file = Files.createTempFile("dispatchery-soak", ".txt");
        String name = file.toString();
        Set<String> answered = new HashSet<>();
        try (Actor<Journal> journal = cluster.actor(() -> new Journal(name), JobOptions.defaults(), 1_000)) {
            List<Ref<String>> calls = IntStream.range(0, 500 + random.nextInt(20_000))
                    .mapToObj(number -> journal.<String>call(state -> state.add(number)))
                    .toList();
            for (Ref<String> call : calls) {
                try {
                    answered.add(await(call));
                } catch (ExecutionException e) {
                    if (!String.valueOf(e.getMessage()).contains("may have started")) {
                        throw e;
                    }
                }
            }
            List<String> ran = Files.readAllLines(file);
            Set<String> distinct = Set.copyOf(ran);
            check(distinct.size() == ran.size(), "a call ran twice");
            check(distinct.containsAll(answered), "a call was answered and never ran");
        } finally {
            Files.delete(file);
        }
        return "actors";
    }

    private static final class Journal {
        private final Path file;
        private int last = -1;

        Journal(String file) {
            this.file = Path.of(file);
        }

        String add(int number) throws IOException {
            check(number > last, "call " + number + " came after " + last);
            last = number;
            Files.writeString(file, number + "\n", APPEND);
            return Integer.toString(number);
        }
    }

    private static <T> T await(Future<T> future) throws Exception {
        return future.get(HANG.toSeconds(), TimeUnit.SECONDS);
    }

    private static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new PermanentFailureException(otherwise);
        }
    }
}
