package io.dispatchery.core.scheduler.placement;

import io.dispatchery.api.job.Needs;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.plan.Constraint;
import io.dispatchery.core.scheduler.plan.StageWork;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Finds room for the stage whose turn it is. If there is none, it keeps later work from taking what comes free. */
final class Offers {
    private final Reservations reservations;
    private final ExecutorQueues executorQueues;
    private final Launcher launcher;
    private final Clock clock;

    Offers(Reservations reservations, ExecutorQueues executorQueues, Launcher launcher, Clock clock) {
        this.reservations = reservations;
        this.executorQueues = executorQueues;
        this.launcher = launcher;
        this.clock = clock;
    }

    /** Returns whether it launched anything. */
    boolean place(WaitQueue queue, StageWork work) {
        if (work.stage().isGang()) {
            return placeGang(queue, work);
        }
        return queue.requirements().constraint().isNone() ? placeOrdinary(queue, work) : placeConstrained(queue, work);
    }

    private boolean placeOrdinary(WaitQueue queue, StageWork work) {
        Needs needs = queue.requirements().needs();
        boolean queueable = work.stage().isQueueable();
        if (queueable && (executorQueues.placeWhole(queue, work) || executorQueues.placeBesideValue(queue, work))) {
            return true;
        }
        ExecutorState executor = reservations.findRoom(queue, false);
        if (executor != null) {
            executor = work.stage().spec().isResident() ? withFewestResidents(queue, executor) : executor;
            int partition = work.partitions().next(executor);
            executor = nearest(queue, work, partition, executor);
            launcher.launchOne(
                    work,
                    partition,
                    queueable ? executorQueues.holderOr(executor, queue, work, partition) : executor,
                    false);
            return true;
        }
        if (queueable && executorQueues.placeBehind(queue, work)) {
            return true;
        }
        if (queueable && needs.labels().isEmpty()) {
            reservations.closeQueues();
        } else if (needs.cores() > 0) {
            reserveOne(queue);
        }
        return false;
    }

    /** Residents spread out, counting those that may be on their way, even if they take no core. The oldest executor wins a tie. */
    private ExecutorState withFewestResidents(WaitQueue queue, ExecutorState found) {
        return queue.candidates().all().stream()
                .filter(queue.candidates().withRoom()::contains)
                .filter(executor ->
                        reservations.isOpen(executor, queue.requirements().needs()))
                .min(Comparator.comparingInt(executor ->
                        executor.slots().residents() + executor.slots().attempts()))
                .orElse(found);
    }

    /** An executor with room that the partition prefers, or else the one that has been found. */
    private ExecutorState nearest(WaitQueue queue, StageWork work, int partition, ExecutorState found) {
        Needs needs = queue.requirements().needs();
        ExecutorState holder = work.partitions().preferred(partition);
        if (holder != null) {
            return queue.candidates().withRoom().contains(holder) && reservations.isOpen(holder, needs)
                    ? holder
                    : found;
        }
        List<String> hosts = work.stage().spec().preferredHosts(partition);
        if (!hosts.isEmpty() && !hosts.contains(found.info().host())) {
            for (ExecutorState other : queue.candidates().withRoom()) {
                if (hosts.contains(other.info().host()) && reservations.isOpen(other, needs)) {
                    return other;
                }
            }
        }
        return found;
    }

    private boolean placeConstrained(WaitQueue queue, StageWork work) {
        Constraint constraint = queue.requirements().constraint();
        boolean isolated = constraint.isolationNanos() > 0;
        ExecutorState executor = reservations.findRoom(queue, isolated);
        if (executor == null && isolated && hasWaitedEnough(queue)) {
            isolated = false;
            executor = reservations.findRoom(queue, false);
        }
        if (executor == null) {
            if (isolated || (!constraint.twin() && queue.requirements().needs().cores() > 0)) {
                reserveOne(queue);
            }
            return false;
        }
        launcher.launchOne(work, work.partitions().next(constraint), executor, isolated);
        if (isolated) {
            reservations.isolate(executor, constraint.isolationNanos());
        }
        return true;
    }

    /** Suspects that find no idle executor in time run in company, since what runs now may be waiting for them. */
    private boolean hasWaitedEnough(WaitQueue queue) {
        return queue.blockedNanos(clock.now())
                > queue.requirements().constraint().isolationNanos();
    }

    private void reserveOne(WaitQueue queue) {
        ExecutorState awaited = queue.candidates().awaited();
        if (awaited != null) {
            reservations.reserve(awaited);
        }
    }

    private boolean placeGang(WaitQueue queue, StageWork gang) {
        long isolationNanos = queue.requirements().constraint().isolationNanos();
        boolean isolated = isolationNanos > 0;
        List<ExecutorState> hosts = hostsFor(queue, isolated);
        if (hosts.isEmpty() && isolated && hasWaitedEnough(queue)) {
            isolated = false;
            hosts = hostsFor(queue, false);
        }
        if (hosts.isEmpty()) {
            // A suspended attempt keeps its resources until the tasks that it waits for have run.
            boolean needsResources = !queue.requirements().needs().resources().isEmpty();
            queue.candidates().all().stream()
                    .filter(executor -> !needsResources || !executor.slots().hasSuspended())
                    .forEach(reservations::reserve);
            return false;
        }
        launcher.launchGang(gang, hosts, isolated);
        if (isolated) {
            hosts.forEach(host -> reservations.isolate(host, isolationNanos));
        }
        return true;
    }

    /** Executors that together have room for the whole gang, or none. */
    private List<ExecutorState> hostsFor(WaitQueue queue, boolean isolated) {
        Needs needs = queue.requirements().needs();
        List<ExecutorState> hosts = new ArrayList<>();
        long lacking = queue.requirements().gangSize();
        for (ExecutorState executor : queue.candidates().withRoom()) {
            if (reservations.isOpen(executor, needs)
                    && (!isolated || executor.slots().isIdle())) {
                hosts.add(executor);
                lacking -= executor.slots().room(needs);
                if (lacking <= 0) {
                    return hosts;
                }
            }
        }
        return List.of();
    }
}
