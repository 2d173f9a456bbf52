package io.dispatchery.core.scheduler.cluster;

import static com.google.common.base.Preconditions.checkState;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.Effects;
import io.dispatchery.core.scheduler.environment.Setup;
import io.dispatchery.core.scheduler.outbox.Log;
import io.dispatchery.core.settings.SchedulerSettings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The executors that were asked of the backend. The <i>usual</i> ones are as the settings describe them, and are kept at
 * a number. A <i>special</i> one has its own profile, is started for one {@link Shortage}, and is not replaced.
 * Each holds one of the places that {@code executors.max} allows. Where a resize leaves too few for both, the usual ones
 * wait for the special ones to go.
 */
public final class Fleet {
    private final Effects effects;
    private final Clock clock;
    private final Log log;

    private final long startTimeout;
    private final StartFailures usualFailures;
    private final FailingNodes failingNodes;
    private final Requests pending = new Requests();
    private final Set<String> servingUsual = new HashSet<>();
    private final Map<String, Shortage> servingSpecial = new HashMap<>();

    /** The usual executors that serve on while their replacements come, and hold no place any more. */
    private final Set<String> expiring = new HashSet<>();

    private long latestWaitNanos;
    private int min;
    private int max;

    /** How many usual executors there should be. */
    private int wanted;

    /** When an executor beyond the least number last registered, or any failed to start with tries left. */
    private long movedAt = Long.MIN_VALUE;

    private boolean stopped;
    private @Nullable String outage;

    public Fleet(Setup setup, Effects effects, Clock clock, Log log) {
        Settings settings = setup.settings();
        this.effects = effects;
        this.clock = clock;
        this.log = log;
        this.min = setup.startsExecutors() ? settings.get(StandardSettings.EXECUTORS) : 0;
        this.max = setup.startsExecutors() ? Math.max(min, settings.get(StandardSettings.MAX_EXECUTORS)) : 0;
        this.usualFailures = new StartFailures(clock, setup);
        this.failingNodes = new FailingNodes(clock);
        this.startTimeout = setup.nanos(SchedulerSettings.START_TIMEOUT);
    }

    public void start() {
        wanted = min;
    }

    /** Sets new bounds, and withdraws the requests that exceed them. The fleet may still be {@link #isTooLarge}. */
    public void resize(int least, int most) {
        min = least;
        max = most;
        usualFailures.reset();
        withdraw(request -> request.shortage() == null && isTooLarge());
        withdraw(request -> isTooLarge());
        effects.clusterChanged();
    }

    public boolean isTooLarge() {
        return usual() + special() > max;
    }

    /** Brings the number of usual executors that there should be within the bounds, as far as special ones allow. */
    private void settle() {
        wanted = Math.max(usual(), Math.min(Math.max(wanted, min), max - special()));
    }

    /** The newest requests are judged first. */
    private void withdraw(Predicate<Request> unneeded) {
        for (Request request : pending.newestFirst()) {
            if (unneeded.test(request)) {
                pending.remove(request.id());
                effects.stopExecutor(request.id());
                if (request.shortage() != null) {
                    request.shortage().withdrawn();
                }
            }
        }
        settle();
    }

    void withdraw(Shortage ended) {
        if (ended.pending() > 0) {
            withdraw(request -> request.shortage() == ended);
        }
    }

    /** Frees up to this many places for the shortage, by withdrawing requests that are not for it or for those ahead. */
    void withdrawForOthers(int places, Shortage shortage, Set<Shortage> ahead) {
        int goal = room() + places;
        withdraw(request -> room() < goal
                && request.shortage() != null
                && request.shortage() != shortage
                && !ahead.contains(request.shortage()));
        if (!shortage.isForUsualExecutors() && ahead.stream().noneMatch(Shortage::isForUsualExecutors)) {
            int spare = wanted - Math.max(min, servingUsual.size());
            wanted -= Math.max(0, Math.min(spare, goal - room()));
            withdraw(request -> request.shortage() == null && usual() > wanted);
        }
    }

    private int usual() {
        return pending.usual() + servingUsual.size();
    }

    private int special() {
        return pending.special() + servingSpecial.size();
    }

    /** How many more executors the bounds allow. */
    int room() {
        return max - wanted - special();
    }

    int min() {
        return min;
    }

    int max() {
        return max;
    }

    /** Whether the fleet may grow, or has special executors that could make way for usual ones. */
    boolean mayChange() {
        return max > min || special() > 0;
    }

    /** Whether the executor serves, and holds a place. */
    public boolean has(String id) {
        return servingUsual.contains(id) || servingSpecial.containsKey(id);
    }

    boolean isUsual(String id) {
        return servingUsual.contains(id);
    }

    /** Whether the executor was started as a new one for the shortage would be. */
    boolean isLikeThoseFor(Shortage shortage, String id) {
        return shortage.isForUsualExecutors() ? isUsual(id) : servingSpecial.get(id) == shortage;
    }

    /** How many executors of the shortage's profile have a place, and have yet to register. */
    int comingFor(Shortage shortage) {
        return shortage.isForUsualExecutors() ? wanted - servingUsual.size() : shortage.pending();
    }

    /** Adds executors of the shortage's profile. There must be {@link #room} for them. */
    void add(Shortage shortage, int count) {
        if (shortage.isForUsualExecutors()) {
            wantMore(count);
        } else {
            for (int i = 0; i < count; i++) {
                request(shortage);
            }
        }
    }

    int wanted() {
        return wanted;
    }

    int servingUsual() {
        return servingUsual.size();
    }

    void wantMore(int count) {
        wanted += count;
    }

    /** Asks for the usual executors that are lacking. */
    public void replenish() {
        while (usual() < wanted && !stopped && usualFailures.isPauseOver() && !isDoomed()) {
            request(null);
            usualFailures.asked();
        }
    }

    /** Asks for a special executor, or with null for a usual one. */
    private void request(@Nullable Shortage shortage) {
        List<String> avoided = failingNodes.all();
        String id = pending.add(shortage, clock.now(), avoided);
        if (shortage != null) {
            shortage.requested();
        }
        effects.startExecutor(id, shortage == null ? null : shortage.profile(), avoided);
    }

    /** Whether this is an id that was asked for and then given up, so that its executor comes too late. */
    public boolean isRetired(String id) {
        return pending.isRetired(id);
    }

    /** Returns whether the backend started this executor, and so will say how it ends. */
    public boolean registered(ExecutorState executor) {
        Request request = pending.remove(executor.id());
        if (request == null) {
            return false;
        }
        failingNodes.remove(request.node());
        latestWaitNanos = clock.now() - request.madeAt();
        Shortage shortage = request.shortage();
        if (shortage == null) {
            servingUsual.add(request.id());
            usualFailures.reset();
        } else {
            servingSpecial.put(request.id(), shortage);
            shortage.registered(executor);
        }
        movedAt = mayRelease(request.id()) ? clock.now() : movedAt;
        return true;
    }

    /** The executor takes no more work. If it was a usual one, another is due. */
    public void left(String id) {
        servingUsual.remove(id);
        servingSpecial.remove(id);
        expiring.remove(id);
        settle();
    }

    /** Has another executor asked for while this one serves on. Returns false if it is not a usual one. */
    public boolean replace(String id) {
        return servingUsual.remove(id) ? expiring.add(id) : expiring.contains(id);
    }

    public boolean isBeingReplaced(String id) {
        return expiring.contains(id);
    }

    /** Whether an executor that is being replaced can go, and leave as many as are wanted or, in haste, half of them. */
    public boolean canSpareOne(boolean inHaste) {
        return servingUsual.size() + expiring.size() - 1 >= (inHaste ? (wanted + 1) / 2 : wanted);
    }

    /** How long the executor that registered last took to come. */
    public long latestWaitNanos() {
        return latestWaitNanos;
    }

    public boolean isPending(String id) {
        return pending.find(id) != null;
    }

    public void placed(String id, String node) {
        Request request = pending.find(id);
        if (request != null) {
            request.placed(node);
        }
    }

    public void queued(String id, String reason) {
        Request request = pending.find(id);
        if (request != null) {
            request.queued(reason);
        }
    }

    public void running(String id) {
        Request request = pending.find(id);
        if (request != null && !request.isRunning()) {
            request.start();
            clock.after(
                    startTimeout,
                    () -> exited(
                            id,
                            ExitCause.failed("it did not register within " + Clock.describe(startTimeout)
                                    + " (see the setting executor.start.timeout)" + request.lastWord())));
        }
    }

    /** An executor has ended. This concerns the fleet only if it had not registered. */
    public void exited(String id, ExitCause cause) {
        Request request = pending.remove(id);
        if (request == null) {
            return;
        }
        effects.stopExecutor(id);
        Shortage shortage = request.shortage();
        StartFailures failures = shortage == null ? usualFailures : shortage.failures();
        count(request, cause, failures);
        movedAt = failures.areTooMany() ? movedAt : clock.now();
        if (shortage != null) {
            shortage.notStarted();
        } else if (max > min && usual() == 0 && expiring.isEmpty() && failures.areTooMany()) {
            noteOutage();
        }
        settle();
        effects.clusterChanged();
    }

    /** Executors that were sent to a node before it was known to fail count as one. */
    private void count(Request request, ExitCause cause, StartFailures failures) {
        boolean counts = request.node().isEmpty() || failingNodes.add(request.node()) || request.isOnAvoidedNode();
        if (!stopped && !(cause.blameless() && failures.hasRefusals())) {
            log.warn("executor " + request.id() + (cause.blameless() ? " did not come: " : " failed to start: ")
                    + cause.reason());
        }
        if (cause.blameless()) {
            failures.refused(cause.reason());
        } else if (counts) {
            failures.failed(cause.reason());
        }
    }

    /** The least number is still asked for, with pauses. If that is none, the next job starts with a fresh budget. */
    private void noteOutage() {
        outage = usualFailures.describe();
        wanted = 0;
        if (min == 0) {
            usualFailures.reset();
        }
    }

    /** Why the jobs that now wait for a usual executor of an elastic fleet get none, or null. It is told once. */
    public @Nullable String takeOutage() {
        String taken = outage;
        outage = null;
        return taken;
    }

    /** Whether the bounds let this executor go with no other in its place. */
    public boolean mayRelease(String id) {
        return servingSpecial.containsKey(id) || (servingUsual.contains(id) && servingUsual.size() > min);
    }

    /** The executor is about to leave because it is idle, so no more of its profile are needed. */
    public void release(String id) {
        if (servingUsual.contains(id)) {
            withdraw(request -> request.shortage() == null);
            servingUsual.remove(id);
            wanted = servingUsual.size();
        }
    }

    public void stop() {
        stopped = true;
    }

    public int pendingCount() {
        return pending.size();
    }

    /** Whether a usual executor is on its way. Those that keep failing beside one that serves are no ground for hope. */
    boolean isAwaitingUsual() {
        if (usualFailures.areTooMany()) {
            return servingUsual.isEmpty() && pending.usual() > 0;
        }
        return servingUsual.size() < wanted;
    }

    /** Whether the host has started an executor that has yet to register. */
    boolean isAnyStarting() {
        return pending.isAnyRunning();
    }

    /** Whether a request that held a place has come to something within this time. Endless failures do not count. */
    boolean hasMovedWithin(long nanos) {
        return movedAt >= clock.now() - nanos;
    }

    boolean doUsualOnesStart() {
        return !usualFailures.areTooMany();
    }

    /** Someone new needs executors, so a fleet that has given up on them starts with fresh budgets. */
    public void tryAgain() {
        if (isDoomed()) {
            usualFailures.reset();
            effects.clusterChanged();
        }
    }

    /** Whether a fleet of fixed size has no executor, and asks for none until {@link #tryAgain}. An elastic one goes on trying. */
    public boolean isDoomed() {
        return max == min && failure() != null;
    }

    /** Why the fleet has no executor and none on its way, if that is because they fail to start. Otherwise null. */
    public @Nullable String failure() {
        boolean none = pending.isEmpty() && servingUsual.isEmpty() && servingSpecial.isEmpty() && expiring.isEmpty();
        return none && usualFailures.areTooMany() ? usualFailures.describe() : null;
    }

    /** What is known of the executors that are not there, or nothing. */
    public String describeMissing() {
        String failures = usualFailures.describe();
        if (pending.isEmpty()) {
            return failures;
        }
        return pending.describe() + (failures.isEmpty() ? "" : "; " + failures);
    }

    /** Throws {@link IllegalStateException} if, after a turn, the fleet exceeds its bounds. */
    public void checkInvariants() {
        checkState(usual() <= wanted && room() >= 0, "the fleet exceeds its bounds");
    }
}
