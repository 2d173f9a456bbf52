package io.dispatchery.core.scheduler;

import com.google.common.collect.Lists;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.block.BlockId;
import io.dispatchery.core.protocol.Message.BlocksCopied;
import io.dispatchery.core.protocol.Message.CopyBlocks;
import io.dispatchery.core.protocol.Message.Recall;
import io.dispatchery.core.protocol.Message.RemoveBlock;
import io.dispatchery.core.protocol.Message.StopExecutor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** How executors leave: at once, or by draining; and the wait for the backend to say why. */
final class Departures {
    private static final long VERDICT_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Membership members;
    private final Fleet fleet;
    private final StageGraph graph;
    private final Attempts attempts;
    private final Outcomes outcomes;
    private final Queues queues;
    private final Events events;
    private final Effects effects;
    private final Clock clock;

    /** Registered executors that the backend started. */
    private final Set<ExecutorData> managed = new HashSet<>();

    private final Map<String, Inquest> inquests = new LinkedHashMap<>();
    private final Map<String, Drain> drains = new LinkedHashMap<>();

    /** Managed executors that were given notice. Their host may say why only after they have drained and left. */
    private final Map<String, ExecutorData> noticed = new LinkedHashMap<>();

    Departures(
            Membership members,
            Fleet fleet,
            StageGraph graph,
            Attempts attempts,
            Outcomes outcomes,
            Queues queues,
            Events events,
            Effects effects,
            Clock clock) {
        this.members = members;
        this.fleet = fleet;
        this.graph = graph;
        this.attempts = attempts;
        this.outcomes = outcomes;
        this.queues = queues;
        this.events = events;
        this.effects = effects;
        this.clock = clock;
    }

    void manage(ExecutorData executor) {
        managed.add(executor);
    }

    /** The driver ends the executor. */
    void remove(ExecutorData executor, ExitCause cause) {
        executor.link.send(new StopExecutor(cause.reason(), cause.blameless()));
        conclude(depart(executor, cause), cause);
    }

    /** The connection ended. The backend may know why, and stopping the executor now could hide that. */
    void disconnected(ExecutorData executor, String reason) {
        ExitCause cause = new ExitCause(reason, executor.draining);
        Inquest inquest = depart(executor, cause);
        if (managed.contains(executor)) {
            executor.underInquest = true;
            inquests.put(executor.id(), inquest);
        } else {
            conclude(inquest, cause);
        }
    }

    void exited(String id, ExitCause cause) {
        ExecutorData executor = members.find(id);
        Inquest inquest = inquests.remove(id);
        ExecutorData drained = noticed.remove(id);
        if (executor != null) {
            remove(executor, new ExitCause(cause.reason(), cause.blameless() || executor.draining));
        } else if (inquest != null) {
            inquest.executor.departureReason = inquest.executor + " left: " + cause.reason();
            events.executorRemoved(inquest.executor, cause.reason());
            conclude(inquest, cause);
        } else if (drained != null && cause.blameless()) {
            events.executorRemoved(drained, cause.reason());
        }
    }

    private Inquest depart(ExecutorData executor, ExitCause cause) {
        executor.departureReason = executor + " left: " + cause.reason();
        executor.excused = cause.blameless() || !executor.attempts.isEmpty();
        executor.link.close(cause.reason());
        members.remove(executor);
        queues.departed(executor);
        drains.remove(executor.id());
        drains.values().forEach(drain -> drain.copiers.remove(executor));
        fleet.left(executor.id());
        List<Attempt> accused = outcomes.executorLost(executor, cause.blameless());
        events.executorRemoved(executor, cause.reason());
        effects.clusterChanged();
        return new Inquest(executor, accused, clock.now() + VERDICT_NANOS);
    }

    private void conclude(Inquest inquest, ExitCause cause) {
        inquest.executor.underInquest = false;
        inquest.executor.excused |= cause.blameless();
        for (Attempt accused : inquest.accused) {
            outcomes.verdict(accused, cause.blameless());
        }
        if (managed.remove(inquest.executor)) {
            effects.stopExecutor(inquest.executor.id());
        }
    }

    /** Someone other than the driver will end the executor soon. */
    void notice(ExecutorData executor, String reason, long noticeNanos) {
        if (managed.contains(executor) && !executor.draining) {
            noticed.put(executor.id(), executor);
        }
        drain(executor, reason, noticeNanos);
    }

    /** The executor gets no more work, and leaves when its attempts have ended and peers have its blocks. */
    void drain(ExecutorData executor, String reason, long noticeNanos) {
        if (!executor.draining) {
            executor.draining = true;
            members.loadChanged(executor);
            members.send(executor, new Recall(Integer.MAX_VALUE));
            fleet.left(executor.id());
            drains.put(executor.id(), new Drain(executor, reason, clock.now() + noticeNanos));
        }
    }

    void copied(ExecutorData copier, BlocksCopied report) {
        Set<BlockId> copies = new LinkedHashSet<>(report.blocks());
        Drain drain = drains.get(report.fromExecutorId());
        if (drain != null) {
            drain.copiers.remove(copier);
        }
        for (StageState stage : graph.all()) {
            Ledger ledger = stage.ledger;
            ledger.heldBy(holder -> holder.id().equals(report.fromExecutorId())).forEach(partition -> {
                if (copies.remove(ledger.block(partition))) {
                    ledger.move(partition, copier, attempts.nextId());
                }
            });
        }
        copies.forEach(unwanted -> members.send(copier, new RemoveBlock(unwanted)));
    }

    void tick() {
        for (Inquest inquest : List.copyOf(inquests.values())) {
            if (clock.now() > inquest.deadline) {
                inquests.remove(inquest.executor.id());
                conclude(inquest, ExitCause.failed("unknown"));
            }
        }
        for (Drain drain : List.copyOf(drains.values())) {
            if (clock.now() > drain.deadline || (drain.executor.attempts.isEmpty() && handOver(drain))) {
                remove(drain.executor, ExitCause.preempted(drain.reason));
            }
        }
    }

    /** Has peers copy the executor's blocks. Returns whether none is left. */
    private boolean handOver(Drain drain) {
        if (!drain.copiers.isEmpty()) {
            return false;
        }
        List<BlockId> blocks = new ArrayList<>();
        for (StageState stage : graph.all()) {
            if (!stage.ledger.isShared()) {
                stage.ledger.heldBy(holder -> holder == drain.executor).forEach(p -> blocks.add(stage.ledger.block(p)));
            }
        }
        List<ExecutorData> peers =
                members.all().stream().filter(peer -> !peer.draining).toList();
        if (blocks.isEmpty() || peers.isEmpty()) {
            return blocks.isEmpty();
        }
        int next = 0;
        for (List<BlockId> share : Lists.partition(blocks, (blocks.size() - 1) / peers.size() + 1)) {
            ExecutorData peer = peers.get(next++);
            drain.copiers.add(peer);
            members.send(peer, new CopyBlocks(drain.executor.holder(), share));
        }
        return false;
    }

    private record Inquest(ExecutorData executor, List<Attempt> accused, long deadline) {}

    private record Drain(ExecutorData executor, String reason, long deadline, Set<ExecutorData> copiers) {
        Drain(ExecutorData executor, String reason, long deadline) {
            this(executor, reason, deadline, new HashSet<>());
        }
    }
}
