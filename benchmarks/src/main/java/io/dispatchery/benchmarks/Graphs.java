package io.dispatchery.benchmarks;

import io.dispatchery.client.Actor;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Ref;
import io.dispatchery.client.function.SerializableFunction;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** The task-graph workloads, as peers/dask has them. Each returns its checksum. */
final class Graphs {
    private static final int LINKS = 2_000;
    private static final int LEAVES = 2_048;
    private static final int WIDTH = 8;
    private static final int STEPS = 250;
    private static final int ROUNDS = 200;
    private static final int READERS = 50;
    private static final int BIG_BYTES = 64 << 20;
    private static final long MODULUS = 1_000_003;

    private Graphs() {}

    private static long increment(long value) {
        return value + 1;
    }

    private static long add(List<Long> values) {
        long sum = 0;
        for (long value : values) {
            sum += value;
        }
        return sum % MODULUS;
    }

    static long chain(Dispatchery cluster) throws InterruptedException, ExecutionException {
        Ref<Long> last = cluster.compute(() -> increment(-1));
        for (int link = 0; link < LINKS; link++) {
            last = cluster.compute(last, Graphs::increment);
        }
        return last.get();
    }

    static long tree(Dispatchery cluster) throws InterruptedException, ExecutionException {
        List<Ref<Long>> level = leaves(cluster, LEAVES);
        while (level.size() > 1) {
            List<Ref<Long>> next = new ArrayList<>();
            for (int i = 0; i < level.size(); i += 2) {
                next.add(cluster.compute(level.subList(i, i + 2), Graphs::add));
            }
            level = next;
        }
        return level.get(0).get();
    }

    static long stencil(Dispatchery cluster) throws InterruptedException, ExecutionException {
        return stencil(cluster, Graphs::add);
    }

    private static long stencil(Dispatchery cluster, SerializableFunction<List<Long>, Long> cell)
            throws InterruptedException, ExecutionException {
        List<Ref<Long>> row = leaves(cluster, WIDTH);
        for (int step = 0; step < STEPS; step++) {
            List<Ref<Long>> next = new ArrayList<>();
            for (int i = 0; i < WIDTH; i++) {
                next.add(cluster.compute(neighbours(row, i), cell));
            }
            row = next;
        }
        return sum(row);
    }

    /**
     * Task Bench's measure: the shortest task of the stencil, in milliseconds, at which half of the cores' time is useful.
     * It is interpolated between the two lengths on either side.
     */
    static double shortestEfficientTask(Dispatchery cluster) throws Exception {
        int cores = cluster.driver().parallelism();
        double longerMillis = Double.NaN;
        double longerShare = 1;
        for (double millis = 1.6; ; millis /= Math.sqrt(2)) {
            long nanos = (long) (millis * 1e6);
            double share = WIDTH
                    * STEPS
                    * millis
                    / cores
                    / Workloads.medianMillis(() -> stencil(cluster, values -> addSlowly(values, nanos)));
            if (share < 0.5) {
                return millis + (longerMillis - millis) * (0.5 - share) / (longerShare - share);
            }
            longerMillis = millis;
            longerShare = share;
        }
    }

    /** Takes this much of a core, however often its thread is put aside. */
    private static long addSlowly(List<Long> values, long nanos) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + nanos;
        while (threads.getCurrentThreadCpuTime() < end) {
            Thread.onSpinWait();
        }
        return add(values);
    }

    private static List<Ref<Long>> neighbours(List<Ref<Long>> row, int i) {
        return List.of(row.get((i + WIDTH - 1) % WIDTH), row.get(i), row.get((i + 1) % WIDTH));
    }

    static long steer(Dispatchery cluster) throws InterruptedException, ExecutionException {
        Ref<Long> last = cluster.compute(() -> increment(-1));
        for (int round = 0; round < ROUNDS; round++) {
            last = cluster.compute(last, Graphs::increment);
            last.get();
        }
        return last.get();
    }

    static long big(Dispatchery cluster) throws InterruptedException, ExecutionException {
        try (Ref<String> data = cluster.compute(() -> String.valueOf((char) 7).repeat(BIG_BYTES))) {
            List<Ref<Long>> read = new ArrayList<>();
            for (int reader = 0; reader < READERS; reader++) {
                int index = reader;
                read.add(cluster.compute(data, text -> (long) text.charAt(index) + index));
            }
            return sum(read);
        }
    }

    static long actor(Dispatchery cluster) throws InterruptedException, ExecutionException {
        try (Actor<Counter> counter = cluster.actor(Counter::new)) {
            List<Ref<Long>> totals = new ArrayList<>();
            for (int link = 0; link < LINKS; link++) {
                long amount = link;
                totals.add(counter.call(state -> state.total += amount));
            }
            long most = 0;
            for (Ref<Long> total : totals) {
                most = Math.max(most, total.get());
            }
            return most;
        }
    }

    private static final class Counter {
        private long total;
    }

    private static List<Ref<Long>> leaves(Dispatchery cluster, int count) {
        List<Ref<Long>> leaves = new ArrayList<>();
        for (int leaf = 0; leaf < count; leaf++) {
            long value = leaf;
            leaves.add(cluster.compute(() -> increment(value)));
        }
        return leaves;
    }

    private static long sum(List<Ref<Long>> refs) throws InterruptedException, ExecutionException {
        long sum = 0;
        for (Ref<Long> ref : refs) {
            sum += ref.get();
        }
        return sum;
    }
}
