package io.dispatchery.core.scheduler.placement;

import io.dispatchery.api.job.Needs;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.environment.Clock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The executors that are kept from taking work although they may have room. */
final class Reservations {
    private final Clock clock;

    /** These are being cleared for a job that comes earlier in the order. */
    private final Set<ExecutorState> reserved = new HashSet<>();

    /** These run a suspect, and get nothing else until it ends or the timer runs out. */
    private final Map<ExecutorState, Clock.Timer> isolated = new HashMap<>();

    /** These get only work that is pinned to them, so that one falls idle and gives up its place in the fleet. */
    private Set<ExecutorState> withheld = Set.of();

    private boolean queuesAreClosed;

    Reservations(Clock clock) {
        this.clock = clock;
    }

    /** Keeps later work off the executor for this turn, so that in the end it has room. */
    void reserve(ExecutorState executor) {
        reserved.add(executor);
    }

    /** Keeps later work out of the executors' queues for this turn, so that in the end a slot comes free. */
    void closeQueues() {
        queuesAreClosed = true;
    }

    boolean areQueuesOpen() {
        return !queuesAreClosed;
    }

    void endTurn() {
        queuesAreClosed = false;
        if (!reserved.isEmpty()) {
            reserved.clear();
        }
    }

    void isolate(ExecutorState executor, long nanos) {
        endIsolation(executor);
        isolated.put(executor, clock.after(nanos, () -> isolated.remove(executor)));
    }

    void withhold(Set<ExecutorState> executors) {
        withheld = executors;
    }

    boolean isAnyIsolated() {
        return !isolated.isEmpty();
    }

    void endIsolation(ExecutorState executor) {
        Clock.Timer timer = isolated.remove(executor);
        if (timer != null) {
            timer.cancel();
        }
    }

    /** A reservation is for cores and resources, so it does not keep off an attempt that takes neither. */
    boolean isOpen(ExecutorState executor, Needs needs) {
        return !isolated.containsKey(executor)
                && (!withheld.contains(executor) || executor.slots().hasSuspended() || needs.executorId() != null)
                && (!reserved.contains(executor)
                        || (needs.cores() == 0 && needs.resources().isEmpty()));
    }

    /** The first of the queue's candidates that can start one of its attempts now, if need be on its own. */
    @Nullable
    ExecutorState findRoom(WaitQueue queue, boolean onlyIdle) {
        for (ExecutorState executor : queue.candidates().withRoom()) {
            if (isOpen(executor, queue.requirements().needs())
                    && (!onlyIdle || executor.slots().isIdle())) {
                return executor;
            }
        }
        return null;
    }
}
