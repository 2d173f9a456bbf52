package io.dispatchery.core.scheduler.recovery;

import com.google.common.collect.Lists;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.block.BlockId;
import io.dispatchery.core.protocol.Message.BlocksCopied;
import io.dispatchery.core.protocol.Message.CopyBlocks;
import io.dispatchery.core.protocol.Message.RemoveBlock;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.cluster.Fleet;
import io.dispatchery.core.scheduler.cluster.Membership;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.graph.Output;
import io.dispatchery.core.scheduler.graph.Residents;
import io.dispatchery.core.scheduler.graph.StageGraph;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.plan.Planner;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Executors that get no more work, and leave when their attempts have ended and peers have their blocks. */
public final class Drains {
    private final Membership members;
    private final Fleet fleet;
    private final Residents residents;
    private final StageGraph graph;
    private final Planner planner;
    private final Attempts attempts;
    private final Departures departures;
    private final Clock clock;
    private final Map<String, Drain> drains = new LinkedHashMap<>();

    /** The copiers are the peers that have been asked to copy blocks, and have not answered. */
    private record Drain(
            ExecutorState executor, String reason, long halfTime, long deadline, Set<ExecutorState> copiers) {}

    public Drains(
            Membership members,
            Fleet fleet,
            Residents residents,
            StageGraph graph,
            Planner planner,
            Attempts attempts,
            Departures departures,
            Clock clock) {
        this.members = members;
        this.fleet = fleet;
        this.residents = residents;
        this.graph = graph;
        this.planner = planner;
        this.attempts = attempts;
        this.departures = departures;
        this.clock = clock;
    }

    /** Someone other than the driver will end the executor soon. */
    public void notice(ExecutorState executor, String reason, long noticeNanos) {
        if (executor.life() == ExecutorState.Life.SERVING) {
            departures.noticeGiven(executor);
        }
        drain(executor, reason, noticeNanos);
    }

    public void drain(ExecutorState executor, String reason, long noticeNanos) {
        if (members.startDraining(executor)) {
            fleet.left(executor.id());
            residents.evict(executor, reason);
            drains.put(
                    executor.id(),
                    new Drain(
                            executor,
                            reason,
                            clock.now() + noticeNanos / 2,
                            clock.now() + noticeNanos,
                            new HashSet<>()));
        }
    }

    /** The copies take the place of the blocks that are still wanted. */
    public void copied(ExecutorState copier, BlocksCopied report) {
        Set<BlockId> copies = new LinkedHashSet<>(report.blocks());
        Drain drain = drains.get(report.fromExecutorId());
        if (drain != null) {
            drain.copiers.remove(copier);
            Set<StageState> moved = new LinkedHashSet<>();
            for (Output output : graph.onlyOn(drain.executor)) {
                if (copies.remove(output.block())) {
                    graph.move(output, copier, attempts.nextId());
                    moved.add(output.stage());
                }
            }
            moved.forEach(planner::moved);
        }
        copies.forEach(unwanted -> copier.outbox().send(new RemoveBlock(unwanted)));
    }

    public void tick() {
        for (Drain drain : List.copyOf(drains.values())) {
            ExecutorState executor = drain.executor;
            if (executor.life() == ExecutorState.Life.GONE) {
                drains.remove(executor.id());
            } else if (clock.now() > drain.deadline || (executor.slots().isIdle() && handOver(drain))) {
                departures.remove(executor, ExitCause.preempted(drain.reason));
            } else if (clock.now() > drain.halfTime) {
                // A task may run until the end, and what is done by now should not go with it.
                var unused = handOver(drain);
            }
        }
    }

    /** The executors that serve, without those that are about to be replaced unless there are no others. */
    private List<ExecutorState> peers() {
        List<ExecutorState> serving = members.all().stream()
                .filter(peer -> peer.life() == ExecutorState.Life.SERVING)
                .toList();
        List<ExecutorState> lasting = serving.stream()
                .filter(peer -> !fleet.isBeingReplaced(peer.id()))
                .toList();
        return lasting.isEmpty() ? serving : lasting;
    }

    /** Has peers copy the executor's blocks. Returns whether none is left. */
    private boolean handOver(Drain drain) {
        drain.copiers.removeIf(copier -> copier.life() == ExecutorState.Life.GONE);
        if (!drain.copiers.isEmpty()) {
            return false;
        }
        List<BlockId> blocks =
                graph.onlyOn(drain.executor).stream().map(Output::block).toList();
        List<ExecutorState> peers = peers();
        if (blocks.isEmpty() || peers.isEmpty()) {
            return blocks.isEmpty();
        }
        int next = 0;
        for (List<BlockId> share : Lists.partition(blocks, (blocks.size() - 1) / peers.size() + 1)) {
            ExecutorState peer = peers.get(next++);
            drain.copiers.add(peer);
            peer.outbox().send(new CopyBlocks(drain.executor.holder(), share));
        }
        return false;
    }
}
