package io.dispatchery.core.scheduler.plan;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.event.Event.StageEnded;
import io.dispatchery.api.event.Event.StageStarted;
import io.dispatchery.core.scheduler.graph.StageGraph;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.outbox.Events;
import org.jspecify.annotations.Nullable;

/** A stage that a job wants, as its last one or through consumers. It is <em>active</em> while it has needed partitions. */
public final class StageWork implements Comparable<StageWork> {
    private final StageState stage;
    private final Demand demand;
    private final Partitions partitions;
    private final RunTime runTime = new RunTime();
    private @Nullable Job owner;

    private int incompleteBarriers;
    private boolean holdsInputs;
    private boolean started;
    private boolean changed;

    StageWork(StageState stage) {
        this.stage = stage;
        this.demand = new Demand(stage.partitions());
        this.partitions = new Partitions(stage);
    }

    public StageState stage() {
        return stage;
    }

    public Partitions partitions() {
        return partitions;
    }

    public RunTime runTime() {
        return runTime;
    }

    Demand demand() {
        return demand;
    }

    public boolean isActive() {
        return partitions.needed() > 0;
    }

    /** The job on whose behalf an active stage runs: its turn, its options and its budgets apply. */
    public Job owner() {
        return requireNonNull(owner);
    }

    boolean hasOwner() {
        return owner != null;
    }

    /** Whether its owner has this {@linkplain Job#root root} and this depth. */
    public boolean runsUnder(Job root, int depth) {
        return owner != null && root.equals(owner.root()) && depth == owner.depth();
    }

    public boolean isOwnedBy(Job job) {
        return job.equals(owner);
    }

    void setOwner(@Nullable Job job) {
        owner = job;
    }

    /** Whether a job ends with this stage, and so asks for its results. */
    public boolean isAskedForResults() {
        return !demand.jobs().isEmpty();
    }

    /** Whether every input that it waits for as a whole is complete. */
    public boolean isPastBarriers() {
        return incompleteBarriers == 0;
    }

    void addIncompleteBarriers(int count) {
        incompleteBarriers += count;
    }

    /** Whether it has something to launch, and the inputs of that are there. */
    public boolean isReady() {
        return isPastBarriers()
                && (stage.isGang()
                        ? isActive() && partitions.ready() == stage.partitions()
                        : partitions.ready() > 0
                                || !partitions.offeredConstraints().isEmpty());
    }

    /** Sets whether it is listed as changed, and returns whether that is new. */
    boolean setChanged(boolean now) {
        boolean before = changed;
        changed = now;
        return now != before;
    }

    /** Takes or gives up a lease on each of its inputs. Does nothing if that is how it is already. */
    void holdInputs(StageGraph graph, boolean hold) {
        for (int i = 0; hold != holdsInputs && i < stage.inputs().size(); i++) {
            StageState producer = stage.inputs().get(i).producer();
            if (hold) {
                graph.retain(producer);
            } else {
                graph.release(producer);
            }
        }
        holdsInputs = hold;
    }

    /** Tells the listeners that the stage has started, unless they know. Called before each launch. */
    public void announceStart(Events events) {
        if (events.isListening() && !started) {
            started = true;
            events.add(new StageStarted(events.time(), owner().id(), stage.describe(), partitions.needed()));
        }
    }

    void announceEnd(Events events, boolean complete) {
        if (started) {
            started = false;
            events.add(new StageEnded(events.time(), stage.id(), complete));
        }
    }

    @Override
    public int compareTo(StageWork other) {
        return stage.compareTo(other.stage);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return stage.hashCode();
    }
}
