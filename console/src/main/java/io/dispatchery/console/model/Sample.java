package io.dispatchery.console.model;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.metrics.Metric;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * The ended attempts that a stage keeps: a uniform sample of the successes, the slowest and the largest of them, and
 * the latest of those that failed or were repeated. A stage of ordinary size keeps them all.
 */
@SuppressWarnings("EnumOrdinal") // Arrays by ordinal keep the work for each attempt small.
final class Sample {
    private static final int LEADERS = 20;
    private static final int UNUSUAL = 200;
    private static final int MOST_PENDING = 500;

    private final int size;
    private final List<Attempt> uniform = new ArrayList<>();
    private final Leaders slowest = new Leaders(Metric.RUN_NANOS);
    private final Leaders largest = new Leaders(Metric.BYTES_IN);
    private final Deque<Attempt> failures = new ArrayDeque<>(0);
    private final Deque<Attempt> otherUnusual = new ArrayDeque<>(0);
    private final SplittableRandom random = new SplittableRandom(0);
    private final long[] maxima = new long[Metrics.COUNT];
    private long successes;

    /** Ranges that the uniform sample has yet to draw from. They take less room than the attempts that it would keep. */
    private final List<Successes> pending = new ArrayList<>();

    private long drawnFrom;

    /** The place among the successes of the next one to go into the uniform sample. */
    private long nextKept;

    private double keptShare = 1;
    private long unusualBytes;
    private boolean complete = true;
    private long[] medians = new long[Metrics.COUNT];
    private long successesAtMedians;

    /** The first attempt, and the next of its range up to this count. */
    private record Successes(Attempt first, Attempts range, int count) {}

    /** The size is that of the uniform sample. */
    Sample(int size) {
        this.size = size;
    }

    /** A range costs only as much as is kept of it. */
    void add(Attempts attempts) {
        boolean succeeded = attempts.status() == AttemptStatus.SUCCEEDED;
        boolean ordinary = succeeded && attempts.first().info().purpose() == AttemptInfo.Purpose.FIRST;
        int unlisted = ordinary ? attempts.count() : Math.max(0, attempts.count() - UNUSUAL);
        if (succeeded && unlisted > 0) {
            addSuccesses(attempts.get(0), attempts, unlisted);
        }
        complete &= succeeded || unlisted == 0;
        for (int i = unlisted; i < attempts.count(); i++) {
            Attempt attempt = attempts.get(i);
            if (succeeded) {
                addSuccesses(attempt, attempts, 1);
            }
            addUnusual(attempt);
        }
    }

    private void addUnusual(Attempt attempt) {
        Deque<Attempt> latest = attempt.status == AttemptStatus.FAILED ? failures : otherUnusual;
        latest.addLast(attempt);
        unusualBytes += attempt.bytes();
        if (latest.size() > UNUSUAL) {
            Attempt dropped = latest.removeFirst();
            unusualBytes -= dropped.bytes();
            complete &= dropped.status == AttemptStatus.SUCCEEDED;
        }
    }

    /** Whether no attempt was left out. */
    boolean complete() {
        return complete;
    }

    long bytes() {
        long kept = Math.min(successes, size) + (complete ? 0 : 2 * LEADERS) + 2L * pending.size();
        return unusualBytes + Attempt.BYTES * kept;
    }

    List<Attempt> slowest() {
        return slowest.attempts;
    }

    List<Attempt> largest() {
        return largest.attempts;
    }

    Deque<Attempt> failures() {
        return failures;
    }

    /** The slowest, the largest and the unusual. */
    Set<Attempt> notable() {
        Set<Attempt> attempts = Collections.newSetFromMap(new IdentityHashMap<>());
        attempts.addAll(slowest.attempts);
        attempts.addAll(largest.attempts);
        attempts.addAll(failures);
        attempts.addAll(otherUnusual);
        return attempts;
    }

    Set<Attempt> all() {
        Set<Attempt> attempts = notable();
        draw();
        attempts.addAll(uniform);
        return attempts;
    }

    /** Returns each metric's median among the successful attempts. The array is never changed. */
    long[] medians() {
        if (successesAtMedians != successes) {
            medians = new long[Metrics.COUNT];
            Arrays.setAll(medians, metric -> quantile(sorted(metric), 0.5));
            successesAtMedians = successes;
        }
        return medians;
    }

    /** For each metric that is not always zero, its quantiles among the successes. The maximum is exact. */
    Json spread() {
        Json spread = new Json();
        for (int metric = 0; metric < Metrics.COUNT; metric++) {
            if (maxima[metric] > 0) {
                long[] sorted = sorted(metric);
                spread.put(
                        Metrics.key(metric),
                        new Json()
                                .put("min", sorted[0])
                                .put("p25", quantile(sorted, 0.25))
                                .put("median", quantile(sorted, 0.5))
                                .put("p75", quantile(sorted, 0.75))
                                .put("p95", quantile(sorted, 0.95))
                                .put("max", maxima[metric]));
            }
        }
        return spread;
    }

    private void addSuccesses(Attempt first, Attempts range, int count) {
        for (int i = 0; i < Metrics.COUNT; i++) {
            maxima[i] = Math.max(maxima[i], first.metrics[i]);
        }
        slowest.offer(first);
        largest.offer(first);
        successes += count;
        complete &= successes <= size;
        pending.add(new Successes(first, range, count));
        if ((count == 1 && pending.size() == 1) || pending.size() == MOST_PENDING) {
            draw();
        }
    }

    private void draw() {
        for (Successes next : pending) {
            while (nextKept < drawnFrom + next.count) {
                int index = (int) (nextKept - drawnFrom);
                keep(index == 0 ? next.first : next.range.get(index));
            }
            drawnFrom += next.count;
        }
        pending.clear();
    }

    /** Reservoir sampling by Li's Algorithm L, which draws how many to skip and so need not visit them. */
    private void keep(Attempt attempt) {
        if (uniform.size() < size) {
            uniform.add(attempt);
        } else {
            uniform.set(random.nextInt(size), attempt);
        }
        nextKept++;
        if (uniform.size() == size) {
            keptShare *= Math.pow(1 - random.nextDouble(), 1.0 / size);
            nextKept += (long) (Math.log(1 - random.nextDouble()) / Math.log(1 - keptShare));
        }
    }

    private long[] sorted(int metric) {
        draw();
        long[] values = new long[uniform.size()];
        Arrays.setAll(values, i -> uniform.get(i).metrics[metric]);
        Arrays.sort(values);
        return values;
    }

    private static long quantile(long[] sorted, double share) {
        return sorted[Math.max(0, (int) Math.ceil(share * sorted.length) - 1)];
    }

    /** The attempts with the most of one metric, in falling order. */
    private static final class Leaders {
        final List<Attempt> attempts = new ArrayList<>();
        private final int metric;
        private long toBeat;

        Leaders(Metric metric) {
            this.metric = metric.ordinal();
        }

        void offer(Attempt attempt) {
            long value = attempt.metrics[metric];
            if (value <= toBeat) {
                return;
            }
            int place = attempts.size();
            while (place > 0 && attempts.get(place - 1).metrics[metric] < value) {
                place--;
            }
            attempts.add(place, attempt);
            if (attempts.size() > LEADERS) {
                toBeat = attempts.remove(LEADERS).metrics[metric];
            }
        }
    }
}
