package io.dispatchery.core.scheduler.plan;

import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.job.Job;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Walks over the stages that are connected by wants. Each walk costs what it finds. */
public final class Lineage {
    private final WorkTable works;

    public Lineage(WorkTable works) {
        this.works = works;
    }

    /** The stages that have yet to run for the job, and their direct inputs, producers first. Another job may own those. */
    public Collection<StageWork> stagesOf(Job job) {
        StageWork last = works.get(job.last());
        if (job.last().inputs().isEmpty()) {
            return List.of(last);
        }
        NavigableSet<StageWork> found = new TreeSet<>();
        Deque<StageWork> todo = new ArrayDeque<>();
        for (StageWork work = last; work != null; work = todo.poll()) {
            if (found.add(work) && work.isActive() && work.isOwnedBy(job)) {
                work.stage().inputs().forEach(edge -> todo.add(works.get(edge.producer())));
            }
        }
        return found;
    }

    /** The jobs, oldest first, that cannot end without one of these partitions of the stage. */
    public List<Job> jobsThatWant(StageWork work, int from, int to) {
        NavigableSet<Job> jobs = new TreeSet<>(Comparator.comparingLong(Job::id));
        NavigableMap<StageWork, BitSet> wanted = new TreeMap<>();
        wanted.computeIfAbsent(work, absent -> new BitSet()).set(from, to);
        for (var next = wanted.pollFirstEntry(); next != null; next = wanted.pollFirstEntry()) {
            Demand demand = next.getKey().demand();
            BitSet partitions = next.getValue();
            int first = partitions.nextSetBit(0);
            demand.jobs().descendingSet().stream()
                    .takeWhile(job -> job.wantedPartitions() > first)
                    .forEach(jobs::add);
            for (StageState.Edge edge : demand.barrierReaders()) {
                StageWork reader = works.get(edge.consumer());
                addNeeded(reader, IntStream.range(0, reader.partitions().capacity()), wanted);
            }
            for (StageState.Edge edge : demand.oneToOneReadersFrom(first)) {
                addNeeded(works.get(edge.consumer()), partitions.stream().map(p -> p + edge.offset()), wanted);
            }
        }
        return List.copyOf(jobs);
    }

    private static void addNeeded(StageWork work, IntStream partitions, Map<StageWork, BitSet> wanted) {
        partitions
                .filter(work.partitions()::isNeeded)
                .forEach(p ->
                        wanted.computeIfAbsent(work, absent -> new BitSet()).set(p));
    }

    /** At most how many more partitions the planner has to track for a job that wants this many of the stage's. */
    long partitionsToTrack(StageState last, int count) {
        if (last.inputs().isEmpty()) {
            return untracked(last, count);
        }
        long total = 0;
        NavigableMap<StageState, Integer> wanted = new TreeMap<>();
        wanted.put(last, count);
        for (var next = wanted.pollLastEntry(); next != null; next = wanted.pollLastEntry()) {
            int more = untracked(next.getKey(), next.getValue());
            total += more;
            for (int i = 0; more > 0 && i < next.getKey().inputs().size(); i++) {
                StageState.Edge edge = next.getKey().inputs().get(i);
                int size = edge.producer().partitions();
                int read = edge.isBarrier() ? size : Math.min(size, next.getValue() - edge.offset());
                wanted.put(edge.producer(), Math.max(read, wanted.getOrDefault(edge.producer(), 0)));
            }
        }
        return total;
    }

    private int untracked(StageState stage, int count) {
        StageWork work = works.find(stage);
        int tracked = work == null ? 0 : work.partitions().capacity();
        return stage.ledger().hasFirst(count) ? 0 : Math.max(0, count - tracked);
    }
}
