package io.dispatchery.core.scheduler;

import java.util.Comparator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which executors can take an attempt in this turn. */
final class Room {
    private final Membership members;
    private long turn;

    Room(Membership members) {
        this.members = members;
    }

    /** Ends all reservations. */
    void newTurn() {
        turn++;
    }

    /** Keeps later work off the executor for this turn. */
    void reserve(ExecutorData executor) {
        executor.reservedInTurn = turn;
    }

    @Nullable
    ExecutorData find(StageState stage, Predicate<ExecutorData> wanted) {
        if (stage.spec.needs().cores() == 0) {
            return leastBusy(wanted.and(executor -> isOn(executor, stage)));
        }
        for (ExecutorData executor : members.free()) {
            if (isOn(executor, stage) && wanted.test(executor)) {
                return executor;
            }
        }
        return null;
    }

    /** Keeps later work off one executor for this turn, so that in the end it has room for the stage. */
    void reserveOne(StageState stage, Predicate<ExecutorData> wanted) {
        Predicate<ExecutorData> suitable =
                wanted.and(executor -> isEligible(executor, stage) && executor.hasFreeResources(stage.spec.needs()));
        if (stage.awaited == null || !suitable.test(stage.awaited)) {
            stage.awaited = leastBusy(suitable);
        }
        if (stage.awaited != null) {
            reserve(stage.awaited);
        }
    }

    private @Nullable ExecutorData leastBusy(Predicate<ExecutorData> wanted) {
        return members.all().stream()
                .filter(wanted)
                .min(Comparator.comparingInt(executor -> executor.attempts.size()))
                .orElse(null);
    }

    /** Whether the executor can start an attempt of the stage now. */
    boolean isOn(ExecutorData executor, StageState stage) {
        return accepts(executor, stage) && executor.room(stage.spec.needs()) > 0;
    }

    boolean accepts(ExecutorData executor, StageState stage) {
        return executor.reservedInTurn != turn && isEligible(executor, stage);
    }

    boolean isAcceptedAnywhere(StageState stage) {
        for (ExecutorData executor : members.all()) {
            if (isEligible(executor, stage)) {
                return true;
            }
        }
        return false;
    }

    /** An excluded executor is the last resort. */
    boolean isEligible(ExecutorData executor, StageState stage) {
        if (executor.departed || executor.draining || !executor.suits(stage.spec)) {
            return false;
        }
        return !executor.excluded
                || members.all().stream()
                        .noneMatch(other -> !other.excluded && !other.draining && other.suits(stage.spec));
    }
}
