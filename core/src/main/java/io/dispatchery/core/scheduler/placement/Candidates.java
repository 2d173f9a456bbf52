package io.dispatchery.core.scheduler.placement;

import io.dispatchery.api.job.Needs;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.cluster.Membership;
import io.dispatchery.core.scheduler.plan.Constraint;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The executors that meet one set of requirements, and those among them that have room now. */
final class Candidates {
    private final Requirements requirements;
    private final Set<ExecutorState> all = new LinkedHashSet<>();
    private final Set<ExecutorState> withRoom = new LinkedHashSet<>();
    private final Set<ExecutorState> withResources = new LinkedHashSet<>();
    private @Nullable ExecutorState awaited;

    /** False if the candidates are excluded or avoided executors, which stand in for want of others. */
    private boolean areFirstChoices;

    Candidates(Requirements requirements) {
        this.requirements = requirements;
    }

    /** These executors have changed. The others matter only to a gang, and when no candidate is a first choice. */
    void follow(Membership members, List<ExecutorState> changed) {
        if (!areFirstChoices || requirements.gangSize() > 0) {
            choose(members);
            return;
        }
        for (ExecutorState executor : changed) {
            if (isFirstChoice(members, executor)) {
                all.add(executor);
                update(executor);
            } else {
                all.remove(executor);
                withRoom.remove(executor);
                withResources.remove(executor);
            }
        }
        if (all.isEmpty()) {
            choose(members);
        }
    }

    private boolean isFirstChoice(Membership members, ExecutorState executor) {
        return members.isTrusted(executor)
                && executor.suits(requirements.kind(), requirements.needs())
                && !requirements.constraint().avoided().contains(executor);
    }

    /** Chooses them from all executors. */
    void choose(Membership members) {
        Needs needs = requirements.needs();
        Constraint constraint = requirements.constraint();
        List<ExecutorState> chosen = members.eligible(requirements.kind(), needs);
        // A retry goes back to where it failed if there is nowhere else.
        if (constraint.twin() || !constraint.avoided().containsAll(chosen)) {
            chosen.removeAll(constraint.avoided());
        }
        areFirstChoices = !chosen.isEmpty() && isFirstChoice(members, chosen.get(0));
        long capacity = 0;
        for (ExecutorState executor : chosen) {
            capacity += executor.slots().capacity(needs);
        }
        all.clear();
        withRoom.clear();
        withResources.clear();
        if (capacity >= requirements.gangSize()) {
            all.addAll(chosen);
            for (ExecutorState executor : chosen) {
                update(executor);
            }
        }
    }

    /** The executor's attempts have changed. */
    void update(ExecutorState executor) {
        if (!all.contains(executor)) {
            return;
        }
        withRoom.remove(executor);
        if (executor.slots().room(requirements.needs()) > 0) {
            withRoom.add(executor);
        }
        if (executor.slots().hasFreeResources(requirements.needs())) {
            withResources.add(executor);
        } else {
            withResources.remove(executor);
        }
    }

    Set<ExecutorState> all() {
        return all;
    }

    /** Returns the executors that can start an attempt now, the one that has been left alone for longest first. */
    Set<ExecutorState> withRoom() {
        return withRoom;
    }

    /** The executor to wait for: the least busy one that lacks only cores, and then that one for as long as it does. */
    @Nullable
    ExecutorState awaited() {
        if (!withResources.contains(awaited)) {
            awaited = withResources.stream()
                    .min(Comparator.comparingInt(executor -> executor.slots().attempts()))
                    .orElse(null);
        }
        return awaited;
    }
}
