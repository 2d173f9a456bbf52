package io.dispatchery.core.scheduler;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.core.scheduler.attempt.Attempt;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.cluster.Fleet;
import io.dispatchery.core.scheduler.cluster.Growth;
import io.dispatchery.core.scheduler.cluster.Membership;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.Setup;
import io.dispatchery.core.scheduler.outbox.Log;
import io.dispatchery.core.scheduler.placement.Placement;
import io.dispatchery.core.scheduler.recovery.Departures;
import io.dispatchery.core.scheduler.recovery.Drains;
import io.dispatchery.core.scheduler.recovery.GangFailures;
import io.dispatchery.core.settings.SchedulerSettings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Ends the executors that have to go: those that are silent, idle or surplus, or whose attempts ignore their kill. */
final class Watchdog {
    private final Membership members;
    private final Fleet fleet;
    private final Growth growth;
    private final Attempts attempts;
    private final Placement placement;
    private final Departures departures;
    private final Drains drains;
    private final GangFailures gangs;
    private final Clock clock;
    private final Log log;
    private final long heartbeatInterval;
    private final long executorTimeout;
    private final long killGrace;
    private final long idleTimeout;
    private final long drainTimeout;

    Watchdog(
            Membership members,
            Fleet fleet,
            Growth growth,
            Attempts attempts,
            Placement placement,
            Departures departures,
            Drains drains,
            GangFailures gangs,
            Clock clock,
            Log log,
            Setup setup) {
        this.log = log;
        this.members = members;
        this.fleet = fleet;
        this.growth = growth;
        this.attempts = attempts;
        this.placement = placement;
        this.departures = departures;
        this.drains = drains;
        this.gangs = gangs;
        this.clock = clock;
        this.heartbeatInterval = setup.nanos(SchedulerSettings.HEARTBEAT);
        this.executorTimeout = setup.nanos(SchedulerSettings.EXECUTOR_TIMEOUT);
        this.killGrace = setup.nanos(SchedulerSettings.KILL_GRACE);
        this.idleTimeout = setup.nanos(SchedulerSettings.IDLE_TIMEOUT);
        this.drainTimeout = setup.nanos(SchedulerSettings.DRAIN_TIMEOUT);
    }

    void tick() {
        for (ExecutorState executor : new ArrayList<>(members.all())) {
            watch(executor);
        }
        List<Attempt> ignored = attempts.killedBefore(clock.now() - killGrace);
        if (!ignored.isEmpty()) {
            enforceKills(ignored);
        }
        drains.tick();
    }

    /**
     * Sets new bounds for the fleet, and drains the least busy of the executors that exceed them. The only one that suits
     * some waiting tasks goes later, and those with residents last.
     */
    void resize(int least, int most) {
        fleet.resize(least, most);
        List<ExecutorState> executors = new ArrayList<>(members.all());
        executors.sort(Comparator.comparingInt(executor -> executor.slots().attempts()));
        drainSurplus(executors, executor -> executor.slots().residents() == 0 && !growth.dependsOn(executor));
        drainSurplus(executors, executor -> executor.slots().residents() == 0);
        drainSurplus(executors, executor -> true);
    }

    private void drainSurplus(List<ExecutorState> executors, Predicate<ExecutorState> mayGo) {
        for (ExecutorState executor : executors) {
            if (fleet.isTooLarge() && fleet.has(executor.id()) && mayGo.test(executor)) {
                drains.drain(executor, "the cluster was made smaller", drainTimeout);
            }
        }
    }

    /**
     * Frees places for the job whose turn it is. The executors that could give up theirs get no new work, and the first to
     * fall idle go. None is drained while it is busy, so no attempt is lost, and all serve again if the claim lapses.
     */
    void makeWay() {
        Growth.Claim claim = growth.claim();
        Set<ExecutorState> busy = new HashSet<>();
        int places = claim == null ? 0 : claim.places();
        if (claim != null) {
            for (ExecutorState executor : members.all()) {
                if (places == 0
                        || !growth.isClaimed(executor, claim)
                        || placement.hasWorkBefore(claim.shortage().turn(), executor)) {
                    continue;
                }
                if (executor.slots().isIdle()) {
                    places--;
                    fleet.release(executor.id());
                    drains.drain(executor, "it made way for an executor that an earlier job needs", drainTimeout);
                } else {
                    busy.add(executor);
                }
            }
        }
        placement.withhold(places == 0 ? Set.of() : busy);
    }

    private void watch(ExecutorState executor) {
        if (executor.silentNanos(clock.now()) > executorTimeout && !executor.isEmbedded()) {
            String silence = Clock.describe(executorTimeout);
            departures.remove(
                    executor, ExitCause.failed("it was silent for " + silence + " (see the setting executor.timeout)"));
        } else if (executor.slots().isIdle() && executor.slots().residents() == 0 && fleet.mayRelease(executor.id())) {
            if (executor.slots().idleNanos() > idleTimeout) {
                release(executor, "it was idle for " + Clock.describe(idleTimeout));
            } else if (growth.needsPlaceOf(executor)) {
                release(executor, "it was idle, and made way for an executor that waiting tasks need");
            }
        }
    }

    /** An executor that waiting tasks could use stays. */
    private void release(ExecutorState executor, String reason) {
        if (!growth.countsOn(executor) && !placement.hasWorkFor(executor)) {
            fleet.release(executor.id());
            drains.drain(executor, reason, drainTimeout);
        }
    }

    /** An attempt on an executor that has fallen silent is not stuck, but about to be lost. */
    private void enforceKills(List<Attempt> ignored) {
        for (Attempt attempt : ignored) {
            ExecutorState executor = attempt.executor();
            if (executor.isEmbedded()
                    || executor.silentNanos(clock.now()) < Math.max(killGrace / 2, 2 * heartbeatInterval)) {
                attempts.markStuck(attempt);
            }
        }
        for (Attempt attempt : ignored) {
            ExecutorState executor = attempt.executor();
            if (attempt.stage().isGang()) {
                gangs.memberEnded(attempt.stage());
            }
            if (!executor.isEmbedded() && executor.life() != ExecutorState.Life.GONE) {
                String reason = attempt + " ignored its kill for " + Clock.describe(killGrace) + Stacks.of(attempt);
                log.warn(executor + " is replaced, since " + reason);
                departures.remove(executor, ExitCause.preempted(reason));
            }
        }
    }
}
