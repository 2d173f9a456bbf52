package io.dispatchery.core.scheduler.placement;

import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.plan.Constraint;
import io.dispatchery.core.scheduler.plan.StageWork;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The jobs that have ready partitions with one set of requirements, in the policy's order. */
final class WaitQueue {
    private static final long NOT_NOW = -1;

    private final long id;
    private final Requirements requirements;
    private final Candidates candidates;
    private final NavigableSet<Entry> entries = new TreeSet<>();
    private long blockedSince = NOT_NOW;
    private long hopelessNanos = NOT_NOW;

    WaitQueue(long id, Requirements requirements) {
        this.id = id;
        this.requirements = requirements;
        this.candidates = new Candidates(requirements);
    }

    Requirements requirements() {
        return requirements;
    }

    Candidates candidates() {
        return candidates;
    }

    /** Only {@link WaitQueues} changes them. */
    NavigableSet<Entry> entries() {
        return entries;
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

    /** One job's place in the queue, with its stages that wait there. Entries of all queues have one order. */
    final class Entry implements Comparable<Entry> {
        private final Job job;
        private final long since;
        private final NavigableSet<StageWork> stages = new TreeSet<>();
        private double rank;

        Entry(Job job, double rank, long since) {
            this.job = job;
            this.rank = rank;
            this.since = since;
        }

        WaitQueue queue() {
            return WaitQueue.this;
        }

        Job job() {
            return job;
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

        /** The entry must be in no sorted set meanwhile. */
        void setRank(double newRank) {
            rank = newRank;
        }

        /**
         * Suspects go first, so that they get new executors while those are idle, and the likelier ones before the others.
         * A job's retries go before its other work.
         */
        @Override
        public int compareTo(Entry other) {
            Constraint ours = requirements.constraint();
            Constraint theirs = other.queue().requirements.constraint();
            int order = Boolean.compare(ours.isolationNanos() == 0, theirs.isolationNanos() == 0);
            order = order != 0 ? order : Boolean.compare(ours.outlivedIsolation(), theirs.outlivedIsolation());
            order = order != 0 ? order : Double.compare(rank, other.rank);
            order = order != 0 ? order : Long.compare(job.id(), other.job.id());
            order = order != 0 ? order : Boolean.compare(ours.isNone(), theirs.isNone());
            return order != 0 ? order : Long.compare(id, other.queue().id);
        }
    }
}
