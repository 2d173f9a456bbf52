package io.dispatchery.core.scheduler.graph;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.code.Code;
import io.dispatchery.core.protocol.Message.ReleaseBlocks;
import io.dispatchery.core.protocol.Message.RemoveBlock;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.cluster.Membership;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The stages that are still referred to, and every change to their outputs.
 *
 * <p>A stage's outputs are kept while it has a lease: the host's, that of a job that ends with it, or that of a consumer
 * that reads it. After that it keeps only its checksums and accumulator updates, for as long as a later stage may have
 * to be computed from it again. A value with no block keeps its result for that long too.
 */
public final class StageGraph {
    private final Membership members;
    private final Residents residents;
    private final boolean sharedStore;
    private final Map<Stage, StageState> states = new HashMap<>();
    private final Holdings holdings = new Holdings();
    private final UpdateReports reports = new UpdateReports();
    private long nextId;
    private long presentPartitions;

    public StageGraph(Membership members, Residents residents, boolean sharedStore) {
        this.residents = residents;
        this.members = members;
        this.sharedStore = sharedStore;
    }

    /** Takes a lease on the stage. It and its ancestors are added with this code, unless they are known already. */
    public StageState retain(Stage root, Code code) {
        if (!root.inputs().isEmpty()) {
            addAncestors(root, code);
        }
        StageState state = addIfAbsent(root, code);
        retain(state);
        return state;
    }

    private void addAncestors(Stage root, Code code) {
        Deque<Stage> path = new ArrayDeque<>();
        path.push(root);
        while (!path.isEmpty()) {
            Stage stage = path.element();
            int before = path.size();
            if (!states.containsKey(stage)) {
                for (Stage.Input input : stage.inputs()) {
                    if (!states.containsKey(input.stage())) {
                        path.push(input.stage());
                    }
                }
            }
            if (path.size() == before) {
                addIfAbsent(path.pop(), code);
            }
        }
    }

    private StageState addIfAbsent(Stage stage, Code code) {
        StageState state = states.get(stage);
        if (state == null) {
            List<StageState> producers = new ArrayList<>(stage.inputs().size());
            for (int i = 0; i < stage.inputs().size(); i++) {
                producers.add(requireNonNull(states.get(stage.inputs().get(i).stage())));
            }
            state = new StageState(nextId++, stage, code, producers, sharedStore);
            states.put(stage, state);
            reports.added(state);
        }
        return state;
    }

    public void retain(StageState stage) {
        stage.addLeases(1);
    }

    /** Gives up a lease that {@link #retain(Stage, Code)} took. */
    public void release(Stage stage) {
        release(requireNonNull(states.get(stage)));
    }

    /** Gives up a lease, and frees what nothing refers to now. */
    public void release(StageState stage) {
        stage.addLeases(-1);
        if (stage.isLeased()) {
            return;
        }
        if (stage.spec().isResident()) {
            residents.release(stage);
        }
        if (!stage.ledger().isHeldValue()) {
            freeOutputs(stage);
        }
        Deque<StageState> todo = new ArrayDeque<>(2);
        for (StageState next = stage; next != null; next = todo.poll()) {
            if (!next.isLeased() && next.consumers().isEmpty() && states.remove(next.spec(), next)) {
                presentPartitions -= next.ledger().presentCount();
                reports.removed(next);
                releaseCopies(next);
                next.detach();
                for (int i = 0; i < next.inputs().size(); i++) {
                    todo.add(next.inputs().get(i).producer());
                }
            }
        }
    }

    private void freeOutputs(StageState stage) {
        releaseCopies(stage);
        for (ExecutorState holder : holdings.holdersOf(stage)) {
            if (holder.life() == ExecutorState.Life.GONE) {
                holdings.partitionsOf(holder, stage).forEach(partition -> removeOutput(stage, partition));
            } else {
                holder.outbox().sendLater(new ReleaseBlocks(stage.id()));
            }
        }
        holdings.remove(stage);
        presentPartitions -= stage.ledger().presentCount();
        stage.ledger().dropAll();
    }

    private static void releaseCopies(StageState stage) {
        for (ExecutorState copier : stage.takeCopiers()) {
            copier.outbox().sendLater(new ReleaseBlocks(stage.id()));
        }
    }

    /** Seals the stage and all that it is computed from. Each stage is visited once, however often this is called. */
    public void seal(StageState last) {
        Deque<StageState> todo = new ArrayDeque<>();
        for (StageState stage = last; stage != null; stage = todo.poll()) {
            if (!stage.isSealed()) {
                stage.seal();
                stage.inputs().forEach(edge -> todo.add(edge.producer()));
            }
        }
    }

    /** Records a success. Returns the partitions where it replaces an output that was different. */
    public List<Integer> publish(StageState stage, Winners winners) {
        List<Integer> changed = stage.ledger().publish(winners);
        presentPartitions += winners.to() - winners.from();
        if (winners.success().wroteBlock()) {
            holdings.add(winners.executor(), stage, winners.from());
        }
        reports.changed(stage);
        return changed;
    }

    /** Deletes the partition's block, if it has one, and drops the partition from the ledger. */
    public void removeOutput(StageState stage, int partition) {
        ExecutorState holder = stage.ledger().holder(partition);
        if (holder != null) {
            deleteBlock(holder, stage.ledger().block(partition));
        }
        presentPartitions -= stage.ledger().isPresent(partition) ? 1 : 0;
        stage.ledger().drop(partition);
    }

    /** Forgets the checksum and the accumulator updates of a partition whose output was removed. */
    public void forget(StageState stage, int partition) {
        stage.ledger().forget(partition);
        reports.changed(stage);
    }

    /** In a shared store, another executor deletes what one that has left wrote, or had begun to write. */
    public void deleteBlock(ExecutorState writer, BlockId block) {
        boolean standIn = sharedStore
                && writer.life() == ExecutorState.Life.GONE
                && !members.all().isEmpty();
        (standIn ? members.all().iterator().next() : writer).outbox().send(new RemoveBlock(block));
    }

    /** A copy of the partition's block takes its place. Attempts before that id were told the old place. */
    public void move(Output output, ExecutorState holder, long nextAttemptId) {
        output.stage().ledger().move(output.partition(), holder, nextAttemptId);
        holdings.add(holder, output.stage(), output.partition());
    }

    /** The partitions of the stage whose blocks the executor holds. */
    public List<Integer> heldBy(ExecutorState holder, StageState stage) {
        return holdings.partitionsOf(holder, stage);
    }

    /** The outputs that would be lost with the executor. A shared store has none of those. */
    public List<Output> onlyOn(ExecutorState holder) {
        List<Output> outputs = new ArrayList<>();
        for (StageState stage : sharedStore ? List.<StageState>of() : holdings.stagesOf(holder)) {
            heldBy(holder, stage).forEach(partition -> outputs.add(new Output(stage, partition)));
        }
        return outputs;
    }

    /** The executor has left, and the outputs that were only there have been removed. */
    public void departed(ExecutorState holder) {
        if (!sharedStore) {
            holdings.remove(holder);
        }
    }

    /** The stages, producers first, whose accumulator updates a job that ends with this stage has to report. */
    public List<StageState> withUpdatesToReport(StageState last) {
        return reports.toReport(last);
    }

    /** A new edition of the updates of a stage that {@link #withUpdatesToReport} gave. */
    public JobResult.StageUpdates report(StageState stage) {
        Updates updates = requireNonNull(stage.ledger().updates());
        boolean lasting = stage.equals(states.get(stage.spec()));
        return new JobResult.StageUpdates(stage.id(), stage.spec(), lasting, updates.nextEdition(), updates.all());
    }

    /** The host has counted these updates, so later jobs carry the stage's updates only if they have changed. */
    public void acknowledge(JobResult.StageUpdates counted) {
        StageState stage = states.get(counted.stage());
        if (stage != null && stage.id() == counted.stageId()) {
            requireNonNull(stage.ledger().updates()).acknowledge(counted.edition());
        }
    }

    /** How many outputs all ledgers have. */
    public long presentPartitions() {
        return presentPartitions;
    }

    public boolean isEmpty() {
        return states.isEmpty() && residents.isEmpty();
    }

    /** Throws {@link IllegalStateException} if something is kept for nobody, or is said to be where it cannot be. */
    public void checkInvariants() {
        checkState(
                presentPartitions
                        == states.values().stream()
                                .mapToLong(stage -> stage.ledger().presentCount())
                                .sum(),
                "the outputs are miscounted");
        for (StageState stage : states.values()) {
            checkState(
                    stage.isLeased()
                            || (!stage.consumers().isEmpty()
                                    && (stage.ledger().presentCount() == 0
                                            || stage.ledger().isHeldValue())),
                    "%s is kept for nobody",
                    stage);
            for (int p = 0; p < stage.ledger().wonBelow(); p++) {
                ExecutorState holder = stage.ledger().holder(p);
                checkState(
                        holder == null || sharedStore || holder.life() != ExecutorState.Life.GONE,
                        "%s has a block on an executor that has left",
                        stage);
            }
        }
    }
}
