package io.dispatchery.core.scheduler.plan;

import static java.util.Objects.requireNonNull;

import io.dispatchery.core.scheduler.graph.StageGraph;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.job.TaskHistory;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The stages that jobs want, which job each runs for, and which have changed since placement last looked. */
public final class WorkTable {
    private final StageGraph graph;
    private final Map<StageState, StageWork> byStage = new HashMap<>();

    /** The stages that each job owns, other than its last one. */
    private final Map<Job, NavigableSet<StageWork>> owned = new HashMap<>();

    private final Deque<StageWork> changed = new ArrayDeque<>();

    public WorkTable(StageGraph graph) {
        this.graph = graph;
    }

    public @Nullable StageWork find(StageState stage) {
        return byStage.get(stage);
    }

    /** The work of a stage that is known to be wanted. */
    public StageWork get(StageState stage) {
        return requireNonNull(byStage.get(stage));
    }

    /** The stage's work if the partition is needed, or else null. */
    public @Nullable StageWork findNeeding(StageState stage, int partition) {
        StageWork work = byStage.get(stage);
        return work != null && work.partitions().isNeeded(partition) ? work : null;
    }

    StageWork getOrAdd(StageState stage) {
        StageWork work = byStage.get(stage);
        if (work == null) {
            work = new StageWork(stage);
            byStage.put(stage, work);
        }
        return work;
    }

    public Collection<StageWork> all() {
        return byStage.values();
    }

    /** The stage may have something new to launch. */
    public void noteChange(StageWork work) {
        if (work.setChanged(true)) {
            changed.add(work);
        }
    }

    /** Takes out a stage that may have something new to launch. */
    public @Nullable StageWork pollChanged() {
        StageWork work = changed.poll();
        if (work != null) {
            work.setChanged(false);
        }
        return work;
    }

    /** Gives an active stage to a job that ends with it, or else to the owner of a reader. */
    void assignOwner(StageWork work) {
        Demand demand = work.demand();
        Job job = demand.jobs().isEmpty()
                ? get(requireNonNull(demand.firstReader())).owner()
                : demand.jobs().first();
        give(work, job);
    }

    /** A job takes over the stages that it needs and that run for jobs of a lower priority, so as not to wait for their turn. */
    void takeOver(Job job) {
        Set<StageWork> seen = new HashSet<>();
        Deque<StageWork> todo = new ArrayDeque<>();
        for (StageWork work = get(job.last()); work != null; work = todo.poll()) {
            if (!work.isActive() || !seen.add(work)) {
                continue;
            }
            if (work.owner().spec().priority() < job.spec().priority()) {
                unlistFromOwner(work);
                give(work, job);
                noteChange(work);
            }
            if (work.isOwnedBy(job)) {
                work.stage().inputs().forEach(edge -> todo.add(get(edge.producer())));
            }
        }
    }

    private void unlistFromOwner(StageWork work) {
        Set<StageWork> siblings = work.hasOwner() ? owned.get(work.owner()) : null;
        if (siblings != null) {
            siblings.remove(work);
        }
    }

    private void give(StageWork work, Job job) {
        work.setOwner(job);
        // Tasks that failed while the job last had the stage may have succeeded for another since.
        for (TaskHistory history : job.histories(work.stage()).values()) {
            history.endRunOfFailures();
        }
        if (!job.last().equals(work.stage())) {
            owned.computeIfAbsent(job, absent -> new TreeSet<>()).add(work);
        }
    }

    /** Passes on the stages of a job that has ended and that others still need. The rest let go of their inputs. */
    void disown(Job job) {
        StageWork last = byStage.get(job.last());
        if (last != null && last.isOwnedBy(job)) {
            passOn(last);
        }
        NavigableSet<StageWork> earlier = owned.remove(job);
        if (earlier != null) {
            // A stage takes its owner from a reader, so consumers go first.
            for (StageWork work : earlier.descendingSet()) {
                passOn(work);
            }
        }
    }

    private void passOn(StageWork work) {
        work.setOwner(null);
        if (work.isActive()) {
            assignOwner(work);
            noteChange(work);
        } else {
            work.holdInputs(graph, false);
        }
    }

    /**
     * Frees what a stage no longer needs. A finished stage holds its inputs for as long as it has readers, since that makes
     * the loss of an executor cheap. So outputs go once the job is two stages further on.
     */
    void freeIfUnread(StageWork work) {
        if (work.isActive() || work.demand().firstReader() != null) {
            return;
        }
        work.holdInputs(graph, false);
        if (work.demand().jobs().isEmpty() && byStage.remove(work.stage(), work)) {
            unlistFromOwner(work);
        }
    }
}
