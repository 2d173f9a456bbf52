package io.dispatchery.benchmarks;

import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.ToLongFunction;

/** Sizes, data and timing rules that every contender shares. docs/performance.md describes the workloads. */
public final class Workloads {
    public static final int TASKS = 10_000;
    public static final int CALLS = 1_000;
    public static final int PARTITIONS = 8;
    public static final long REDUCE_RECORDS = 20_000_000;
    public static final long REDUCE_KEYS = 1_000_000;
    public static final long SORT_RECORDS = 4_000_000;
    public static final int SORT_VALUE_BYTES = 92;
    public static final int WIDE_PARTITIONS = 1_000;
    public static final long WIDE_RECORDS = 1_000_000;

    public static final long GENERAL_RECORDS = 4_000_000;
    public static final long GENERAL_KEYS = 200_000;
    public static final int UNEVEN_TASKS = 2_000;

    private Workloads() {}

    /** A value from a domain model. */
    public record Total(long count, long sum, String label) implements Serializable {
        public static Total of(long index) {
            return new Total(1, index % 1_000, "label");
        }

        public Total plus(Total other) {
            return new Total(count + other.count, sum + other.sum, label);
        }
    }

    public static String word(long index) {
        return "word-" + mix(index) % GENERAL_KEYS;
    }

    /** Work of about 50 microseconds, or a thousand times that for one index in two hundred. */
    public static long unevenWork(long index) {
        long value = index;
        for (int i = mix(index) % 200 == 0 ? 10_000_000 : 10_000; i > 0; i--) {
            value = mix(value);
        }
        return value >>> 20;
    }

    /** A well-mixed, non-negative function of a record's index. */
    public static long mix(long index) {
        long z = (index + 1) * 0x9E3779B97F4A7C15L;
        z = (z ^ (z >>> 32)) * 0xD6E8FEB86659FD93L;
        return (z ^ (z >>> 32)) >>> 1;
    }

    /** The value that the sort workload carries beside a key; about half of it compresses. */
    public static byte[] sortValue(long key) {
        byte[] value = new byte[SORT_VALUE_BYTES];
        for (int i = 0; i < SORT_VALUE_BYTES / 2; i++) {
            value[i] = (byte) (mix(key + i / 7) >>> (8 * (i % 7)));
        }
        return value;
    }

    /** A hash of the records in order, and the factor that joins it to the partition before. */
    public static <T> long[] orderedHash(Iterator<T> records, ToLongFunction<T> hashOfRecord) {
        long hash = 0;
        long factor = 1;
        while (records.hasNext()) {
            hash = nextOrderedHash(hash, hashOfRecord.applyAsLong(records.next()));
            factor *= 31;
        }
        return new long[] {hash, factor};
    }

    static long nextOrderedHash(long hash, long hashOfRecord) {
        return hash * 31 + hashOfRecord;
    }

    /** The hash of all records in order, however they were partitioned. */
    public static long joinOrderedHashes(List<long[]> parts) {
        long hash = 0;
        for (long[] part : parts) {
            hash = hash * part[1] + part[0];
        }
        return hash;
    }

    public static void reportStart() {
        report("start", (double) ManagementFactory.getRuntimeMXBean().getUptime(), 0);
    }

    /** Reports the median of three runs after two warm-up runs. The job returns its checksum. */
    public static void time(String name, Callable<Long> job) throws Exception {
        Sample sample = sample(2, 3, job);
        report(name, sample.millis[1], sample.checksum);
    }

    /** As {@link #time}, with no report. */
    static double medianMillis(Callable<Long> job) throws Exception {
        return sample(2, 3, job).millis[1];
    }

    /** Reports the median and 99th percentile of many runs, after twice as many warm-up runs. */
    public static void latency(String name, int runs, Callable<Long> job) throws Exception {
        Sample sample = sample(2 * runs, runs, job);
        report(name + "-p50", sample.millis[runs / 2], sample.checksum);
        report(name + "-p99", sample.millis[runs * 99 / 100], sample.checksum);
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Sample(double[] millis, long checksum) {}

    private static Sample sample(int warmUps, int runs, Callable<Long> job) throws Exception {
        double[] millis = new double[runs];
        long checksum = 0;
        for (int run = -warmUps; run < runs; run++) {
            long begin = System.nanoTime();
            long answer = job.call();
            if (run >= 0) {
                millis[run] = (System.nanoTime() - begin) / 1e6;
            }
            if (run > -warmUps && answer != checksum) {
                throw new AssertionError("one run gave " + checksum + ", and the next " + answer);
            }
            checksum = answer;
        }
        Arrays.sort(millis);
        return new Sample(millis, checksum);
    }

    static void report(String name, double millis, long checksum) {
        System.out.printf(Locale.ROOT, "%s\t%.3f\tms\t%d%n", name, millis, checksum);
    }
}
