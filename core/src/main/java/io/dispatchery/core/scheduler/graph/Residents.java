package io.dispatchery.core.scheduler.graph;

import static java.util.Objects.requireNonNull;

import io.dispatchery.core.protocol.Message.ReleaseResident;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.cluster.Membership;
import io.dispatchery.core.scheduler.environment.Effects;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The attempts of resident stages that have won. Each holds its needs on its executor while its stage has a lease. */
public final class Residents {
    private final Membership members;
    private final Effects effects;
    private final Map<StageState, List<Resident>> byStage = new HashMap<>();
    private final Map<ExecutorState, Set<Resident>> byExecutor = new HashMap<>();

    /** Why each draining executor is about to leave. */
    private final Map<ExecutorState, String> notices = new HashMap<>();

    /** What one attempt has left on its executor, with the addresses of the resources that it holds. */
    public record Resident(
            StageState stage, long attemptId, ExecutorState executor, Map<String, List<String>> addresses) {}

    public Residents(Membership members, Effects effects) {
        this.members = members;
        this.effects = effects;
    }

    /** The attempt has just been retired, so what it needs is free. */
    public void add(Resident resident) {
        ExecutorState executor = resident.executor;
        byStage.computeIfAbsent(resident.stage, absent -> new ArrayList<>(1)).add(resident);
        byExecutor.computeIfAbsent(executor, absent -> new LinkedHashSet<>()).add(resident);
        executor.slots().addResident(resident.stage.spec().needs(), resident.addresses);
        members.capacityChanged(executor);
        String notice = notices.get(executor);
        if (notice != null) {
            effects.evicted(resident.stage.spec(), notice);
        }
    }

    /** The stage has lost its last lease. */
    void release(StageState stage) {
        for (Resident resident : byStage.getOrDefault(stage, List.of())) {
            ExecutorState executor = resident.executor;
            requireNonNull(byExecutor.get(executor)).remove(resident);
            executor.slots().removeResident(stage.spec().needs(), resident.addresses);
            executor.outbox().send(new ReleaseResident(resident.attemptId));
            members.capacityChanged(executor);
        }
        byStage.remove(stage);
    }

    /** The executor has begun to drain, or has left. */
    public void evict(ExecutorState executor, String reason) {
        String notice = executor + (executor.life() == ExecutorState.Life.GONE ? " left: " : " was drained: ") + reason;
        if (!notice.equals(notices.put(executor, notice))) {
            on(executor).forEach(resident -> effects.evicted(resident.stage.spec(), notice));
        }
    }

    /** The executor has left, and this is the last word on why. */
    public void forget(ExecutorState executor, String reason) {
        evict(executor, reason);
        on(executor)
                .forEach(resident -> requireNonNull(byStage.get(resident.stage)).remove(resident));
        byExecutor.remove(executor);
        notices.remove(executor);
    }

    /** The name of a resident that holds cores or resources on the executor, or nothing. */
    public String nameOfHolderOn(ExecutorState executor) {
        return on(executor).stream()
                .filter(resident -> resident.stage.spec().needs().cores() > 0 || !resident.addresses.isEmpty())
                .map(resident -> resident.stage.spec().name())
                .findFirst()
                .orElse("");
    }

    private Collection<Resident> on(ExecutorState executor) {
        return byExecutor.getOrDefault(executor, Set.of());
    }

    boolean isEmpty() {
        return byStage.isEmpty();
    }
}
