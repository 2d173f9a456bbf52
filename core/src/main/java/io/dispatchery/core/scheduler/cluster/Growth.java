package io.dispatchery.core.scheduler.cluster;

import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.job.Needs;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.Effects;
import io.dispatchery.core.scheduler.environment.Setup;
import io.dispatchery.core.settings.SchedulerSettings;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.LongUnaryOperator;

/**
 * Grows an elastic fleet for the tasks that wait, by executors that suit them. The backend is asked once for each {@link
 * Shortage} what it would start. A shortage that it has nothing for leaves these tables, and so costs a tick nothing.
 */
public final class Growth {
    private final Fleet fleet;
    private final Membership members;
    private final Effects effects;
    private final Clock clock;
    private final long backlogTimeout;
    private final int failureBudget;

    private final Set<Shortage> unasked = new LinkedHashSet<>();
    private final Map<Needs, Set<Shortage>> asked = new HashMap<>();
    private final Set<Shortage> usual = new LinkedHashSet<>();
    private final Set<Shortage> special = new LinkedHashSet<>();

    /** When no task last waited for a usual executor that the fleet could add. */
    private long noBacklogAt;

    public Growth(Fleet fleet, Membership members, Setup setup, Effects effects, Clock clock) {
        this.fleet = fleet;
        this.members = members;
        this.effects = effects;
        this.clock = clock;
        this.backlogTimeout = setup.nanos(SchedulerSettings.BACKLOG_TIMEOUT);
        this.failureBudget = setup.settings().get(SchedulerSettings.START_FAILURES);
    }

    /** Tasks begin to wait in a new queue. The counter counts them, no further than the number that it is given. */
    public Shortage open(String kind, Needs needs, LongUnaryOperator counter) {
        Shortage shortage = new Shortage(kind, needs, counter, new StartFailures(clock, failureBudget));
        unasked.add(shortage);
        return shortage;
    }

    /** The queue is empty and gone, so the special executors that have not come for it are not needed. */
    public void close(Shortage shortage) {
        unasked.remove(shortage);
        usual.remove(shortage);
        special.remove(shortage);
        if (shortage.isAwaitingExecutor()) {
            fleet.withdraw(shortage);
        }
        shortage.giveUp("its tasks wait no longer");
    }

    public void tick() {
        if (fleet.isElastic()) {
            ask();
        }
        growUsual();
        for (Iterator<Shortage> rest = special.iterator(); rest.hasNext() && fleet.room() > 0; ) {
            Shortage shortage = rest.next();
            if (shortage.state() == Shortage.State.GIVEN_UP) {
                rest.remove();
            } else {
                growSpecial(shortage);
            }
        }
    }

    private void ask() {
        for (Iterator<Shortage> rest = unasked.iterator(); rest.hasNext(); ) {
            Shortage shortage = rest.next();
            if (shortage.tasks(1) > 0) {
                rest.remove();
                Set<Shortage> alike = asked.computeIfAbsent(shortage.needs(), needs -> new LinkedHashSet<>());
                alike.add(shortage);
                if (alike.size() == 1) {
                    effects.askForProfile(shortage.needs());
                }
            }
        }
    }

    /** The backend has answered {@link Effects#askForProfile}. */
    public void offered(Needs needs, ExecutorProfile profile, boolean isUsual) {
        for (Shortage shortage : asked.getOrDefault(needs, Set.of())) {
            shortage.offered(profile, isUsual, clock.now());
            if (shortage.state() == Shortage.State.USUAL) {
                usual.add(shortage);
                growUsual();
            } else if (shortage.state() == Shortage.State.SPECIAL) {
                special.add(shortage);
                growSpecial(shortage);
            }
        }
        asked.remove(needs);
    }

    /** Doubles the usual executors while tasks that they suit keep waiting, once the last ones have come. */
    private void growUsual() {
        int most = fleet.servingUsual() < fleet.wanted() ? 0 : Math.min(fleet.room(), Math.max(1, fleet.wanted()));
        long backlog = 0;
        for (Iterator<Shortage> rest = usual.iterator(); rest.hasNext() && backlog < most; ) {
            Shortage shortage = rest.next();
            if (fleet.servingUsual() > 0 && !isServed(shortage)) {
                shortage.giveUp("a new executor would be like those that there are");
                rest.remove();
            } else {
                backlog += shortage.tasks(most - backlog);
            }
        }
        if (backlog == 0) {
            noBacklogAt = clock.now();
        } else if (fleet.wanted() == 0 || clock.now() - noBacklogAt >= backlogTimeout) {
            fleet.wantMore((int) backlog);
        }
    }

    /** Starts one executor at once if none suits the tasks, and doubles those that do while the tasks keep waiting. */
    private void growSpecial(Shortage shortage) {
        if (shortage.tasks(1) == 0) {
            shortage.eased(clock.now());
        } else if (shortage.mayRequest()
                && (clock.now() - shortage.waitingSince() >= backlogTimeout || !isServed(shortage))) {
            long suited = members.all().stream().filter(shortage::isSuitedBy).count();
            for (long left = shortage.tasks(Math.min(fleet.room(), Math.max(1, suited))); left > 0; left--) {
                fleet.request(shortage);
            }
        }
    }

    private boolean isServed(Shortage shortage) {
        for (ExecutorState executor : members.all()) {
            if (shortage.isSuitedBy(executor)) {
                return true;
            }
        }
        return false;
    }

    /** Whether an executor that has nothing to do should make way for one that waiting tasks could use. */
    public boolean needsPlaceOf(ExecutorState executor) {
        return fleet.room() == 0 && executor.slots().idleNanos() > backlogTimeout && (lacks(special) || lacks(usual));
    }

    private static boolean lacks(Set<Shortage> shortages) {
        for (Shortage shortage : shortages) {
            if (shortage.state() != Shortage.State.GIVEN_UP && shortage.mayRequest() && shortage.tasks(1) > 0) {
                return true;
            }
        }
        return false;
    }

    /** Whether the executor suits tasks that the fleet grows for, such as a gang that is too large for it as yet. */
    public boolean countsOn(ExecutorState executor) {
        return isAnySuited(usual, executor) || isAnySuited(special, executor);
    }

    private static boolean isAnySuited(Set<Shortage> shortages, ExecutorState executor) {
        return shortages.stream().anyMatch(shortage -> shortage.isSuitedBy(executor) && shortage.tasks(1) > 0);
    }

    /**
     * Whether an executor may yet come for these tasks. That a busy one may make way is no ground for hope, since its tasks
     * may be waiting for these.
     */
    public boolean mayRelieve(Shortage shortage) {
        if (fleet.isAwaitingUsual() || shortage.isAwaitingExecutor()) {
            return true;
        }
        return fleet.isElastic()
                && fleet.room() > 0
                && switch (shortage.state()) {
                    case UNKNOWN, SPECIAL -> true;
                    case USUAL -> fleet.doUsualOnesStart();
                    case GIVEN_UP -> false;
                };
    }
}
