package io.dispatchery.core.scheduler;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.code.Code;
import io.dispatchery.core.protocol.Message.ReleaseBlocks;
import io.dispatchery.core.protocol.Message.RemoveBlock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The stages that are still referred to, and the lifetime of their outputs. */
final class StageGraph {
    private final Membership members;
    private final boolean sharedStore;
    private final Map<Stage, StageState> states = new LinkedHashMap<>();
    private long nextId;

    StageGraph(Membership members, boolean sharedStore) {
        this.members = members;
        this.sharedStore = sharedStore;
    }

    /** Inputs come before their consumers. */
    Collection<StageState> all() {
        return states.values();
    }

    /** The state of the stage, made along with those of its ancestors if need be. */
    StageState stateOf(Stage root, Code code) {
        if (root.inputs().isEmpty()) {
            return createIfAbsent(root, code);
        }
        Deque<Stage> todo = new ArrayDeque<>();
        todo.push(root);
        while (!todo.isEmpty()) {
            Stage stage = todo.element();
            int before = todo.size();
            if (!states.containsKey(stage)) {
                for (Stage.Input input : stage.inputs()) {
                    if (!states.containsKey(input.stage())) {
                        todo.push(input.stage());
                    }
                }
            }
            if (todo.size() == before) {
                createIfAbsent(todo.pop(), code);
            }
        }
        return requireNonNull(states.get(root));
    }

    /** The state of a stage that has a lease. */
    StageState retained(Stage stage) {
        return requireNonNull(states.get(stage));
    }

    private StageState createIfAbsent(Stage stage, Code code) {
        StageState known = states.get(stage);
        if (known != null) {
            return known;
        }
        List<StageState> inputs = new ArrayList<>();
        for (Stage.Input input : stage.inputs()) {
            inputs.add(requireNonNull(states.get(input.stage())));
        }
        StageState state = new StageState(nextId++, stage, code, inputs, sharedStore);
        states.put(stage, state);
        for (StageState input : inputs) {
            input.consumers.add(state);
        }
        return state;
    }

    /** The stage and everything that it is derived from, inputs first. */
    static Collection<StageState> lineage(StageState root) {
        if (root.inputs.isEmpty()) {
            return List.of(root);
        }
        NavigableSet<StageState> seen = new TreeSet<>();
        Deque<StageState> todo = new ArrayDeque<>();
        for (StageState stage = root; stage != null; stage = todo.poll()) {
            if (seen.add(stage)) {
                todo.addAll(stage.inputs);
            }
        }
        return seen;
    }

    boolean isLive(StageState stage) {
        return states.get(stage.spec) == stage;
    }

    /**
     * Frees what nothing uses now. A stage loses its blocks with its last job or lease, but keeps its checksums while a
     * later stage may have to be computed from it again.
     */
    void collect(StageState root) {
        Deque<StageState> todo = new ArrayDeque<>();
        for (StageState stage = root; stage != null; stage = todo.poll()) {
            if (!stage.demands.isEmpty()) {
                continue;
            }
            stage.ledger.losses.clear();
            stage.troubles.clear();
            if (stage.leases > 0) {
                continue;
            }
            releaseBlocks(stage);
            if (stage.consumers.isEmpty() && states.remove(stage.spec, stage)) {
                for (StageState input : stage.inputs) {
                    input.consumers.remove(stage);
                    todo.add(input);
                }
            }
        }
    }

    /**
     * Frees the blocks two stages behind one that has finished, so that a long job does not fill the disks. Those one
     * stage behind stay, since they make the loss of an executor cheap.
     */
    void releaseBehind(StageState finished) {
        for (StageState input : finished.inputs) {
            for (StageState older : input.inputs) {
                if (older.leases == 0 && older.ledger.presentCount() > 0 && isBehindAllWork(older)) {
                    releaseBlocks(older);
                }
            }
        }
    }

    private static boolean isBehindAllWork(StageState stage) {
        return stage.neededCount == 0
                && stage.demands.keySet().stream().noneMatch(job -> job.last == stage)
                && stage.consumers.stream()
                        .allMatch(consumer -> consumer.neededCount == 0
                                && consumer.consumers.stream().allMatch(next -> next.neededCount == 0));
    }

    private void releaseBlocks(StageState stage) {
        Ledger ledger = stage.ledger;
        if (sharedStore) {
            ledger.heldBy(holder -> holder.departed).forEach(partition -> removeBlock(stage, partition));
        }
        for (ExecutorData executor : ledger.involved) {
            members.sendSoon(executor, new ReleaseBlocks(stage.id));
        }
        ledger.dropAll();
    }

    /** Deletes the partition's block, if it has one, and drops it from the ledger. */
    void removeBlock(StageState stage, int partition) {
        ExecutorData holder = stage.ledger.holder(partition);
        if (holder != null) {
            deleteBlock(holder, stage.ledger.block(partition));
        }
        stage.ledger.drop(partition);
    }

    /** In a shared store, another executor deletes what a departed one wrote, or had begun to write. */
    void deleteBlock(ExecutorData writer, BlockId block) {
        boolean standIn = writer.departed && sharedStore && !members.all().isEmpty();
        members.send(standIn ? members.all().iterator().next() : writer, new RemoveBlock(block));
    }
}
