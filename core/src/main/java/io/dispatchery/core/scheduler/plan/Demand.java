package io.dispatchery.core.scheduler.plan;

import static java.util.Objects.requireNonNull;

import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.job.Job;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Who wants the partitions of one stage: the jobs that end with it, and its <em>readers</em>, which are the edges to
 * consumers that have something left to run.
 */
final class Demand {
    private static final int[] NO_COUNTS = {};

    private final int partitions;

    /** The job that wants the fewest partitions comes first, since it is the first to be complete. */
    private final NavigableSet<Job> jobs = new TreeSet<>(Demand::compare);

    private @Nullable Set<StageState.Edge> barrierReaders;
    private @Nullable NavigableSet<Reader> oneToOneReaders;

    /** How many jobs and readers want every partition. */
    private int wholeCount;

    /** How many other jobs, and needed partitions of readers, want each partition. */
    private int[] counts = NO_COUNTS;

    /** A one-to-one reader, which wants no partition from {@code reach} on. The furthest comes first. */
    private record Reader(StageState.Edge edge, int reach) implements Comparable<Reader> {
        @Override
        public int compareTo(Reader other) {
            int order = reach == other.reach ? edge.consumer().compareTo(other.edge.consumer()) : other.reach - reach;
            return order == 0 ? edge.index() - other.edge.index() : order;
        }
    }

    Demand(int partitions) {
        this.partitions = partitions;
    }

    private static int compare(Job a, Job b) {
        int order = a.wantedPartitions() - b.wantedPartitions();
        return order == 0 ? Long.compare(a.id(), b.id()) : order;
    }

    boolean wants(int partition) {
        return wholeCount > 0 || (partition < counts.length && counts[partition] > 0);
    }

    boolean wantsAll() {
        return wholeCount > 0;
    }

    NavigableSet<Job> jobs() {
        return jobs;
    }

    /** Each method that adds or removes a want returns whether {@link #wants} may have changed. */
    boolean addJob(Job job) {
        jobs.add(job);
        return countJob(job, 1);
    }

    boolean removeJob(Job job) {
        jobs.remove(job);
        return countJob(job, -1);
    }

    private boolean countJob(Job job, int change) {
        int wanted = job.wantedPartitions();
        return wanted == partitions ? countWhole(change) : count(0, wanted, change);
    }

    boolean addBarrierReader(StageState.Edge edge) {
        barrierReaders = barrierReaders == null ? new LinkedHashSet<>(2) : barrierReaders;
        barrierReaders.add(edge);
        return countWhole(1);
    }

    boolean removeBarrierReader(StageState.Edge edge) {
        requireNonNull(barrierReaders).remove(edge);
        return countWhole(-1);
    }

    private boolean countWhole(int change) {
        wholeCount += change;
        return wholeCount == Math.max(change, 0);
    }

    /** One more, or one fewer, wants each of these partitions. */
    boolean count(int from, int to, int change) {
        if (counts.length < to) {
            counts = Arrays.copyOf(counts, Math.min(partitions, Math.max(to, 2 * counts.length)));
        }
        for (int partition = from; partition < to; partition++) {
            counts[partition] += change;
        }
        return wholeCount == 0;
    }

    /** The consumer needs no partition from {@code capacity} on. What it does need is counted by {@link #count}. */
    void addOneToOneReader(StageState.Edge edge, int capacity) {
        oneToOneReaders = oneToOneReaders == null ? new TreeSet<>() : oneToOneReaders;
        oneToOneReaders.add(new Reader(edge, capacity - edge.offset()));
    }

    void removeOneToOneReader(StageState.Edge edge, int capacity) {
        requireNonNull(oneToOneReaders).remove(new Reader(edge, capacity - edge.offset()));
    }

    Set<StageState.Edge> barrierReaders() {
        return barrierReaders == null ? Set.of() : barrierReaders;
    }

    /** The one-to-one readers that may want this partition or a later one. */
    List<StageState.Edge> oneToOneReadersFrom(int partition) {
        if (oneToOneReaders == null) {
            return List.of();
        }
        List<StageState.Edge> edges = new ArrayList<>();
        for (Reader reader : oneToOneReaders) {
            if (reader.reach <= partition) {
                break;
            }
            edges.add(reader.edge);
        }
        return edges;
    }

    /** The consumer that has read the stage for longest, or that reads the most of it. Null if there is no reader. */
    @Nullable
    StageState firstReader() {
        if (barrierReaders != null && !barrierReaders.isEmpty()) {
            return barrierReaders.iterator().next().consumer();
        }
        return oneToOneReaders == null || oneToOneReaders.isEmpty()
                ? null
                : oneToOneReaders.first().edge.consumer();
    }
}
