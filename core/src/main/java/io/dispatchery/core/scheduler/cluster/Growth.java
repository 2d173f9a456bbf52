package io.dispatchery.core.scheduler.cluster;

import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.WaitingTasks;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.Effects;
import io.dispatchery.core.scheduler.environment.Setup;
import io.dispatchery.core.settings.SchedulerSettings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Grows an elastic fleet for the tasks that wait, by executors that suit them. The backend is asked once for each {@link
 * Shortage} what it would start. A shortage that it has nothing for leaves these tables, and so costs a tick nothing.
 *
 * <p>Places go first to the tasks that cannot start on the executors that there are, one shortage at a time in the order
 * of their turns. The first that finds too few has a {@link Claim}. Places that are left go to tasks that merely queue.
 */
public final class Growth {
    private final Fleet fleet;
    private final Membership members;
    private final Setup setup;
    private final Effects effects;
    private final Clock clock;
    private final long backlogTimeout;

    private final Set<Shortage> unasked = new LinkedHashSet<>();
    private final Map<WaitingTasks, Set<Shortage>> asked = new HashMap<>();
    private final Set<Shortage> answered = new LinkedHashSet<>();

    /** The shortages whose tasks waited when the fleet last grew, and could start within its bounds. */
    private final Set<Shortage> inReach = new LinkedHashSet<>();

    /** These are the shortages in {@link #inReach} whose tasks could start on the executors that there are. */
    private final List<Shortage> queuing = new ArrayList<>();

    /** The places that are kept for shortages that pause after a failed start. */
    private int kept;

    private @Nullable Claim claim;

    /** When no task last waited for a usual executor that the fleet could add. */
    private long noBacklogAt;

    /** Executors of later jobs should give up this many places to the shortage. Those ahead of it keep theirs. */
    public record Claim(Shortage shortage, int places, Set<Shortage> ahead) {}

    public Growth(Fleet fleet, Membership members, Setup setup, Effects effects, Clock clock) {
        this.fleet = fleet;
        this.members = members;
        this.setup = setup;
        this.effects = effects;
        this.clock = clock;
        this.backlogTimeout = setup.nanos(SchedulerSettings.BACKLOG_TIMEOUT);
    }

    /** Tasks begin to wait in a new queue. */
    public Shortage open(String kind, WaitingTasks wanted, Backlog backlog) {
        Shortage shortage = new Shortage(kind, wanted, backlog, new StartFailures(clock, setup));
        if (wanted.needs().executorId() == null) {
            unasked.add(shortage);
        } else {
            shortage.giveUp("no other executor can run it");
        }
        return shortage;
    }

    /** The queue is empty and gone, so the special executors that have not come for it are not needed. */
    public void close(Shortage shortage) {
        unasked.remove(shortage);
        answered.remove(shortage);
        if (shortage.pending() > 0) {
            fleet.withdraw(shortage);
        }
        shortage.giveUp("its tasks wait no longer");
    }

    public void tick() {
        if (fleet.mayChange()) {
            ask();
        }
        grow();
    }

    private void ask() {
        for (Iterator<Shortage> rest = unasked.iterator(); rest.hasNext(); ) {
            Shortage shortage = rest.next();
            if (shortage.isPauseOver() && shortage.tasks(1) > 0) {
                rest.remove();
                Set<Shortage> alike = asked.computeIfAbsent(shortage.wanted(), tasks -> new LinkedHashSet<>());
                alike.add(shortage);
                if (alike.size() == 1) {
                    effects.askForProfile(shortage.wanted());
                }
            }
        }
    }

    /** The backend has answered {@link Effects#askForProfile}. */
    public void offered(WaitingTasks tasks, ExecutorProfile profile, boolean isUsual) {
        int before = answered.size();
        for (Shortage shortage : asked.getOrDefault(tasks, Set.of())) {
            shortage.offered(profile, isUsual, clock.now());
            if (shortage.state() != Shortage.State.GIVEN_UP) {
                answered.add(shortage);
            }
        }
        asked.remove(tasks);
        if (answered.size() > before && fleet.room() > 0) {
            grow();
        }
    }

    /** The backend has failed to answer, and will be asked again after a pause. */
    public void notOffered(WaitingTasks tasks, String reason) {
        for (Shortage shortage : asked.getOrDefault(tasks, Set.of())) {
            if (shortage.state() == Shortage.State.UNKNOWN) {
                shortage.notOffered(reason);
                unasked.add(shortage);
            }
        }
        asked.remove(tasks);
    }

    private void grow() {
        inReach.clear();
        queuing.clear();
        kept = 0;
        claim = null;
        boolean full = false;
        for (Shortage shortage : waitingInTurn()) {
            Fit fit = Fit.of(shortage, fleet, members);
            if (!fit.isInReach()) {
                shortage.meet(Shortage.Limit.OUT_OF_REACH);
                fleet.withdraw(shortage);
                continue;
            }
            int missing = fit.lacking() - fleet.comingFor(shortage);
            if (fit.lacking() == 0) {
                queuing.add(shortage);
            } else if (missing > 0 && (full || !provide(shortage, missing))) {
                shortage.meet(Shortage.Limit.CROWDED_OUT);
                full = true;
            }
            inReach.add(shortage);
        }
        doubleUsual();
        for (Shortage shortage : queuing) {
            if (shortage.state() == Shortage.State.SPECIAL) {
                doubleSpecial(shortage);
            }
        }
    }

    private List<Shortage> waitingInTurn() {
        List<Shortage> waiting = new ArrayList<>();
        for (Iterator<Shortage> rest = answered.iterator(); rest.hasNext(); ) {
            Shortage shortage = rest.next();
            shortage.meet(Shortage.Limit.NONE);
            if (shortage.isForUsualExecutors() && fleet.servingUsual() > 0 && !isServed(shortage)) {
                shortage.giveUp("a new executor would be like those that there are");
            }
            if (shortage.state() == Shortage.State.GIVEN_UP) {
                rest.remove();
            } else if (shortage.tasks(1) == 0) {
                shortage.eased(clock.now());
            } else {
                waiting.add(shortage);
            }
        }
        if (waiting.size() > 1) {
            waiting.sort(Comparator.comparing(Shortage::turn));
        }
        return waiting;
    }

    /** Asks for executors without which the tasks cannot start. Returns false if there are too few places for them. */
    private boolean provide(Shortage shortage, int missing) {
        if (!shortage.isPauseOver()) {
            kept += shortage.isFailing() ? 0 : Math.min(missing, room());
            return true;
        }
        boolean mayClaim = hasWaited(shortage);
        // If a profile that keeps failing withdrew requests at each try, a slow executor would never come.
        if (mayClaim && room() < missing && !shortage.isFailing()) {
            fleet.withdrawForOthers(missing - room(), shortage, inReach);
        }
        int given = Math.min(missing, room());
        fleet.add(shortage, given);
        if (mayClaim && given < missing) {
            claim = new Claim(shortage, missing - given, Set.copyOf(inReach));
        }
        return given == missing;
    }

    private int room() {
        return Math.max(0, fleet.room() - kept);
    }

    private boolean hasWaited(Shortage shortage) {
        return clock.now() - shortage.waitingSince() >= backlogTimeout;
    }

    /** Doubles the usual executors while tasks that they suit keep waiting, once the last ones have come. */
    private void doubleUsual() {
        int most = fleet.servingUsual() < fleet.wanted() ? 0 : Math.min(room(), Math.max(1, fleet.wanted()));
        long backlog = 0;
        for (Shortage shortage : queuing) {
            backlog += shortage.isForUsualExecutors() ? shortage.tasks(most - backlog) : 0;
        }
        if (backlog == 0) {
            noBacklogAt = clock.now();
        } else if (fleet.wanted() == 0 || clock.now() - noBacklogAt >= backlogTimeout) {
            fleet.wantMore((int) backlog);
        }
    }

    /** Doubles the executors that suit the tasks while those keep waiting, once the last ones have come. */
    private void doubleSpecial(Shortage shortage) {
        if (room() > 0 && mayDouble(shortage) && hasWaited(shortage)) {
            long suited = members.all().stream().filter(shortage::isSuitedBy).count();
            fleet.add(shortage, (int) shortage.tasks(Math.min(room(), suited)));
        }
    }

    private static boolean mayDouble(Shortage shortage) {
        return shortage.pending() == 0 && shortage.isPauseOver();
    }

    private boolean isServed(Shortage shortage) {
        for (ExecutorState executor : members.all()) {
            if (executor.life() == ExecutorState.Life.SERVING
                    && executor.suitsWithoutResidents(
                            shortage.kind(), shortage.wanted().needs())) {
                return true;
            }
        }
        return false;
    }

    /** The claim that the last {@link #tick} found, if any. */
    public @Nullable Claim claim() {
        return claim;
    }

    /** Whether the claim is on this executor's place. */
    public boolean isClaimed(ExecutorState executor, Claim by) {
        return couldMakeWay(executor, by.shortage)
                && by.ahead.stream().noneMatch(shortage -> shortage.isSuitedBy(executor));
    }

    /** Whether the executor may go, and a new one in its place would be of more use to the tasks. */
    private boolean couldMakeWay(ExecutorState executor, Shortage shortage) {
        return fleet.mayRelease(executor.id())
                && executor.slots().residents() == 0
                && !fleet.isLikeThoseFor(shortage, executor.id())
                && shortage.capacityOf(executor) < shortage.offeredCapacity();
    }

    /** Whether an executor that has nothing to do should make way for one more that queuing tasks could use. */
    public boolean needsPlaceOf(ExecutorState executor) {
        return fleet.room() == 0
                && executor.slots().idleNanos() > backlogTimeout
                && queuing.stream().anyMatch(shortage -> mayDouble(shortage) && shortage.tasks(1) > 0);
    }

    /** Whether the executor suits tasks that the fleet grows for, such as a gang that is too large for it as yet. */
    public boolean countsOn(ExecutorState executor) {
        return inReach.stream().anyMatch(shortage -> shortage.isSuitedBy(executor) && shortage.tasks(1) > 0);
    }

    /** Whether some waiting tasks have no other executor that suits them. */
    public boolean dependsOn(ExecutorState executor) {
        return inReach.stream()
                .anyMatch(shortage -> shortage.isSuitedBy(executor)
                        && members.all().stream()
                                .noneMatch(other -> !other.equals(executor) && shortage.isSuitedBy(other)));
    }

    /**
     * Whether the tasks wait for a place behind work that has moved on within this time. That an executor is busy is not
     * enough, since its tasks may be waiting for these.
     */
    public boolean isBehindProgress(Shortage shortage, long nanos) {
        if (shortage.limit() != Shortage.Limit.CROWDED_OUT || shortage.isFailing()) {
            return false;
        }
        return fleet.hasMovedWithin(nanos)
                || members.all().stream()
                        .anyMatch(executor ->
                                executor.slots().nanosSinceProgress() <= nanos && couldMakeWay(executor, shortage));
    }

    /** Whether an executor may yet come for these tasks. */
    public boolean mayRelieve(Shortage shortage) {
        if (shortage.isFailing()) {
            return false;
        }
        if (shortage.limit() == Shortage.Limit.CROWDED_OUT) {
            return fleet.room() > 0 || fleet.isAnyStarting();
        }
        if (fleet.isAwaitingUsual() || shortage.pending() > 0) {
            return true;
        }
        return fleet.room() > 0
                && shortage.limit() == Shortage.Limit.NONE
                && switch (shortage.state()) {
                    case UNKNOWN, SPECIAL -> true;
                    case USUAL -> fleet.doUsualOnesStart();
                    case GIVEN_UP -> false;
                };
    }

    /** Why no executor comes for the tasks, or nothing. */
    public String obstacle(Shortage shortage) {
        String limit = describeLimit(shortage);
        String own = shortage.obstacle();
        return limit.isEmpty() || own.isEmpty() ? limit + own : limit + "; " + own;
    }

    private String describeLimit(Shortage shortage) {
        if (shortage.limit() == Shortage.Limit.CROWDED_OUT) {
            return "executors.max is " + fleet.max() + ", and other work holds the places that it lacks";
        }
        boolean fixed = fleet.min() == fleet.max();
        if (shortage.limit() == Shortage.Limit.OUT_OF_REACH && !fixed) {
            int staying = shortage.isForUsualExecutors() ? 0 : fleet.min();
            return "executors.max is " + fleet.max() + ", which is too few: a new executor would run "
                    + shortage.offeredCapacity() + " of its tasks at once"
                    + (staying == 0 ? "" : ", and the setting executors keeps " + staying + " of another profile");
        }
        boolean runsItsKind =
                members.all().stream().anyMatch(executor -> executor.kinds().contains(shortage.kind()));
        return fixed && fleet.max() > 0 && runsItsKind && !fleet.isAwaitingUsual()
                ? "the cluster has a fixed size, so no executor is started for it (see the setting executors.max)"
                : "";
    }
}
