package io.dispatchery.core.scheduler;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.Stage;
import java.util.BitSet;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Works out which partitions are needed, from the jobs and the holes in the ledger. Recovery is just this again. */
final class Planner {
    private final StageGraph graph;
    private final Attempts attempts;
    private final JobQueue queue;
    private final Events events;

    Planner(StageGraph graph, Attempts attempts, JobQueue queue, Events events) {
        this.graph = graph;
        this.attempts = attempts;
        this.queue = queue;
        this.events = events;
    }

    /** Adds a new job's demands. */
    void plan(JobState job) {
        demand(job);
        settle(job.stages);
    }

    /** Works out every job's demands afresh. */
    void replan(Collection<JobState> jobs) {
        NavigableSet<StageState> stages = new TreeSet<>();
        for (JobState job : jobs) {
            for (StageState stage : job.stages) {
                requireNonNull(stage.demands.get(job)).clear();
            }
            demand(job);
            stages.addAll(job.stages);
        }
        settle(stages);
    }

    /** Takes away the demands of a job that has ended. */
    void withdraw(JobState job) {
        boolean unfinished = false;
        for (StageState stage : job.stages) {
            stage.demands.remove(job);
            unfinished |= stage.neededCount > 0;
        }
        if (unfinished) {
            settle(job.stages);
        }
    }

    /** Walks from the job's last stage towards its sources, and stops wherever the ledger has what is wanted. */
    private void demand(JobState job) {
        TreeMap<StageState, BitSet> wanted = new TreeMap<>();
        demand(job, job.last, range(job.spec.partitions()), wanted);
        while (!wanted.isEmpty()) {
            Map.Entry<StageState, BitSet> next = wanted.pollLastEntry();
            demand(job, next.getKey(), next.getValue(), wanted);
        }
    }

    private void demand(JobState job, StageState stage, BitSet partitions, Map<StageState, BitSet> wanted) {
        BitSet missing = stage.isGang() && !partitions.isEmpty() ? demandGang(stage) : partitions;
        missing.andNot(stage.ledger.present());
        if (stage.demands.put(job, missing) == null) {
            job.stages.add(stage);
        }
        for (int i = 0; i < stage.inputs.size() && !missing.isEmpty(); i++) {
            Stage.Input edge = stage.spec.inputs().get(i);
            int size = edge.stage().partitions();
            BitSet read = edge.oneToOne() ? missing.get(edge.offset(), edge.offset() + size) : range(size);
            wanted.computeIfAbsent(stage.inputs.get(i), input -> new BitSet()).or(read);
        }
    }

    /** A gang is wanted whole, and goes on only while each member is done or running. Otherwise it starts over. */
    private BitSet demandGang(StageState gang) {
        BitSet missing = range(gang.partitions());
        missing.andNot(gang.ledger.present());
        if (missing.stream().allMatch(partition -> gang.live[partition] != null)) {
            return missing;
        }
        for (int partition = 0; partition < gang.partitions(); partition++) {
            attempts.kill(gang, partition);
            graph.removeBlock(gang, partition);
        }
        return range(gang.partitions());
    }

    private void settle(Collection<StageState> stages) {
        for (StageState stage : stages) {
            deriveWork(stage);
        }
        for (StageState stage : stages) {
            queue.offer(stage);
            if (stage.neededCount == 0) {
                finished(stage);
            }
        }
    }

    private void deriveWork(StageState stage) {
        BitSet unwanted = new BitSet(0);
        unwanted.or(stage.needed);
        stage.needed.clear();
        for (BitSet demand : stage.demands.values()) {
            stage.needed.or(demand);
        }
        stage.needed.andNot(stage.ledger.present());
        stage.neededCount = stage.needed.cardinality();

        unwanted.andNot(stage.needed);
        for (int p = unwanted.nextSetBit(0); p >= 0; p = unwanted.nextSetBit(p + 1)) {
            attempts.kill(stage, p);
        }
        stage.pending.clear();
        stage.retries.clear();
        stage.local = null;
        stage.firstPending = 0;
        if (stage.attempts == 0 && stage.troubles.isEmpty()) {
            stage.pending.or(stage.needed);
        } else {
            stage.needed.stream().forEach(stage::offer);
        }
    }

    /** The stage has nothing more to run, so its consumers may be ready. */
    void finished(StageState stage) {
        events.stageEnded(stage);
        attempts.releaseIfIdle(stage);
        for (BitSet demand : stage.demands.values()) {
            demand.clear();
        }
        for (StageState consumer : stage.consumers) {
            queue.offer(consumer);
        }
    }

    /** Forgets everything that was derived from an output that has now been replaced by a different one. */
    void rollBack(StageState changedStage, int changedPartition) {
        TreeMap<StageState, BitSet> changed = new TreeMap<>();
        changed.computeIfAbsent(changedStage, stage -> new BitSet()).set(changedPartition);
        while (!changed.isEmpty()) {
            Map.Entry<StageState, BitSet> next = changed.pollFirstEntry();
            for (StageState consumer : next.getKey().consumers) {
                BitSet derived = readers(consumer, next.getKey(), next.getValue());
                if (consumer.attempts > 0) {
                    derived.stream().forEach(partition -> attempts.kill(consumer, partition));
                }
                derived.and(consumer.ledger.won());
                derived.stream().forEach(partition -> {
                    graph.removeBlock(consumer, partition);
                    consumer.ledger.forget(partition);
                });
                if (!derived.isEmpty()) {
                    changed.computeIfAbsent(consumer, stage -> new BitSet()).or(derived);
                }
            }
        }
    }

    /** The partitions of the consumer that depend on any of these partitions of the producer. */
    private static BitSet readers(StageState consumer, StageState producer, BitSet partitions) {
        BitSet readers = new BitSet();
        for (int i = 0; i < consumer.inputs.size(); i++) {
            Stage.Input edge = consumer.spec.inputs().get(i);
            if (consumer.inputs.get(i) != producer) {
                continue;
            }
            if (!edge.oneToOne() || consumer.isGang()) {
                return range(consumer.partitions());
            }
            partitions.stream().forEach(partition -> readers.set(edge.offset() + partition));
        }
        return readers;
    }

    private static BitSet range(int size) {
        BitSet range = new BitSet(size);
        range.set(0, size);
        return range;
    }
}
