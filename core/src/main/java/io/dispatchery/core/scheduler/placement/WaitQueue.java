package io.dispatchery.core.scheduler.placement;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.backend.WaitingTasks;
import io.dispatchery.core.scheduler.cluster.Backlog;
import io.dispatchery.core.scheduler.cluster.Growth;
import io.dispatchery.core.scheduler.cluster.Shortage;
import io.dispatchery.core.scheduler.job.GroupState;
import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.plan.Constraint;
import io.dispatchery.core.scheduler.plan.StageWork;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.ToLongBiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that have ready partitions with one set of requirements, in the order of their turns. Each group has a line of
 * its own, so a group's new rank moves one line and not each of its jobs.
 */
final class WaitQueue implements Backlog {
    private static final long NOT_NOW = -1;

    private final long id;
    private final Requirements requirements;
    private final Candidates candidates;
    private final ToLongBiFunction<WaitQueue, Long> counter;
    private final Shortage shortage;
    private final Map<String, Line> lines = new LinkedHashMap<>();

    /** The first entry of each line. */
    private final NavigableSet<Entry> firsts = new TreeSet<>();

    /** The entries, by the turns of their jobs. They are kept only from when queues first compete for places in the fleet. */
    private @Nullable NavigableSet<Entry> turns;

    private long blockedSince = NOT_NOW;
    private long hopelessNanos = NOT_NOW;

    /** The entries of one group. */
    private static final class Line {
        private final NavigableSet<Entry> entries = new TreeSet<>();
        private double groupRank;
    }

    WaitQueue(long id, Requirements requirements, Growth growth, ToLongBiFunction<WaitQueue, Long> counter) {
        this.id = id;
        this.requirements = requirements;
        this.candidates = new Candidates(requirements);
        this.counter = counter;
        WaitingTasks tasks = WaitingTasks.of(requirements.needs()).withTogether(Math.max(1, requirements.gangSize()));
        this.shortage = growth.open(requirements.kind(), tasks, this);
    }

    @Override
    public long count(long most) {
        return counter.applyAsLong(this, most);
    }

    @Override
    public Turn turn() {
        if (turns == null) {
            turns = new TreeSet<>(
                    Comparator.comparing((Entry entry) -> turnOf(entry.job)).thenComparingInt(Entry::depth));
            entries().forEach(turns::add);
        }
        return turnOf(turns.first().job);
    }

    private static Turn turnOf(Job job) {
        return new Turn(job.spec().priority(), job.id());
    }

    Shortage shortage() {
        return shortage;
    }

    Requirements requirements() {
        return requirements;
    }

    Candidates candidates() {
        return candidates;
    }

    boolean isEmpty() {
        return firsts.isEmpty();
    }

    /** The entry whose turn it is. The queue must not be empty. */
    Entry first() {
        return firsts.first();
    }

    Stream<Entry> entries() {
        return lines.values().stream().flatMap(line -> line.entries.stream());
    }

    Entry add(Job job, int depth, Ranks ranks, long now) {
        Line line = lines.get(job.group().name());
        if (line == null) {
            line = new Line();
            lines.put(job.group().name(), line);
        }
        Entry entry = new Entry(line, job, depth, ranks.job(), now);
        unlist(line);
        line.groupRank = ranks.group();
        line.entries.add(entry);
        list(line);
        if (turns != null) {
            turns.add(entry);
        }
        return entry;
    }

    void remove(Entry entry) {
        if (turns != null) {
            turns.remove(entry);
        }
        unlist(entry.line);
        entry.line.entries.remove(entry);
        list(entry.line);
        if (entry.line.entries.isEmpty()) {
            lines.remove(entry.job.group().name());
        }
    }

    void rerank(Entry entry, double rank) {
        unlist(entry.line);
        entry.line.entries.remove(entry);
        entry.rank = rank;
        entry.line.entries.add(entry);
        list(entry.line);
    }

    boolean has(GroupState group) {
        return lines.containsKey(group.name());
    }

    /** The queue must {@linkplain #has have} the group. */
    void rerank(GroupState group, double rank) {
        Line line = requireNonNull(lines.get(group.name()));
        unlist(line);
        line.groupRank = rank;
        list(line);
    }

    private void unlist(Line line) {
        if (!line.entries.isEmpty()) {
            firsts.remove(line.entries.first());
        }
    }

    private void list(Line line) {
        if (!line.entries.isEmpty()) {
            firsts.add(line.entries.first());
        }
    }

    /** For how long the queue has waited for busy executors, without ever being empty or out of candidates. */
    long blockedNanos(long now) {
        blockedSince = blockedSince == NOT_NOW ? now : blockedSince;
        return now - blockedSince;
    }

    void notBlocked() {
        blockedSince = NOT_NOW;
    }

    /** The queue needs what no executor has. Returns for how long it has, with this much since it was last found so. */
    long addHopeless(long nanos) {
        hopelessNanos = hopelessNanos == NOT_NOW ? 0 : hopelessNanos + nanos;
        return hopelessNanos;
    }

    void notHopeless() {
        hopelessNanos = NOT_NOW;
    }

    /** One place of a {@linkplain Job#root root} in the queue, with its stages of one depth. Entries of all queues have one order. */
    final class Entry implements Comparable<Entry> {
        private final Line line;
        private final Job job;
        private final int depth;
        private final long since;
        private final NavigableSet<StageWork> stages = new TreeSet<>();
        private double rank;

        private Entry(Line line, Job job, int depth, double rank, long since) {
            this.line = line;
            this.job = job;
            this.depth = depth;
            this.rank = rank;
            this.since = since;
        }

        WaitQueue queue() {
            return WaitQueue.this;
        }

        Job job() {
            return job;
        }

        /** That of the jobs that own its stages. */
        int depth() {
            return depth;
        }

        long since() {
            return since;
        }

        /** The earliest comes first. One that has ceased to be ready stays until its turn comes. */
        NavigableSet<StageWork> stages() {
            return stages;
        }

        double rank() {
            return rank;
        }

        /**
         * Suspects go first, so that they get new executors while those are idle, and the likelier ones before the others.
         * Then come the job's priority, its group's rank, its own rank and its age. Its deepest nested jobs go first, so that
         * a recursion holds threads in proportion to its depth and not its size. Its retries go before its other work.
         */
        @Override
        public int compareTo(Entry other) {
            if (this == other) {
                return 0;
            }
            Constraint ours = requirements.constraint();
            Constraint theirs = other.queue().requirements.constraint();
            int order = Boolean.compare(ours.isolationNanos() == 0, theirs.isolationNanos() == 0);
            order = order != 0 ? order : Boolean.compare(ours.outlivedIsolation(), theirs.outlivedIsolation());
            order = order != 0
                    ? order
                    : Integer.compare(other.job.spec().priority(), job.spec().priority());
            order = order != 0 ? order : Double.compare(line.groupRank, other.line.groupRank);
            order = order != 0 ? order : Double.compare(rank, other.rank);
            order = order != 0 ? order : Long.compare(job.id(), other.job.id());
            order = order != 0 ? order : Integer.compare(other.depth, depth);
            order = order != 0 ? order : Boolean.compare(ours.isNone(), theirs.isNone());
            return order != 0 ? order : Long.compare(id, other.queue().id);
        }
    }
}
