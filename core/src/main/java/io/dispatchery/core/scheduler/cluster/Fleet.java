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
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The executors that were asked of the backend. The <i>usual</i> ones are as the settings describe them, and are kept at
 * a number. A <i>special</i> one has its own profile, is started for one {@link Shortage}, and is not replaced.
 */
public final class Fleet {
    private final Effects effects;
    private final Clock clock;
    private final Log log;

    private final long startTimeout;
    private final StartFailures usualFailures;
    private final Map<String, Request> pending = new LinkedHashMap<>();
    private final Set<String> servingUsual = new HashSet<>();
    private final Set<String> servingSpecial = new HashSet<>();
    private int pendingSpecial;
    private int min;
    private int max;

    /** How many usual executors there should be. */
    private int wanted;

    private long nextId = 1;
    private boolean stopped;

    public Fleet(Setup setup, Effects effects, Clock clock, Log log) {
        Settings settings = setup.settings();
        this.effects = effects;
        this.clock = clock;
        this.log = log;
        this.min = setup.startsExecutors() ? settings.get(StandardSettings.EXECUTORS) : 0;
        this.max = setup.startsExecutors() ? Math.max(min, settings.get(StandardSettings.MAX_EXECUTORS)) : 0;
        this.usualFailures = new StartFailures(clock, settings.get(SchedulerSettings.START_FAILURES));
        this.startTimeout = setup.nanos(SchedulerSettings.START_TIMEOUT);
    }

    public void start() {
        wanted = min;
    }

    /** Sets new bounds, and withdraws the requests that exceed them. Serving executors may still be {@link #isSurplus}. */
    public void resize(int least, int most) {
        min = least;
        max = most;
        wanted = Math.max(least, Math.min(wanted, most));
        withdraw(request -> request.shortage == null ? usual() > wanted : room() < 0);
    }

    public boolean isSurplus(String id) {
        return servingUsual.contains(id) ? usual() > wanted : servingSpecial.contains(id) && room() < 0;
    }

    /** The newest requests are judged first. */
    private void withdraw(Predicate<Request> unneeded) {
        List<Request> requests = new ArrayList<>(pending.values());
        for (int i = requests.size() - 1; i >= 0; i--) {
            Request request = requests.get(i);
            if (unneeded.test(request)) {
                take(request.id);
                effects.stopExecutor(request.id);
                if (request.shortage != null) {
                    request.shortage.withdrawn();
                }
            }
        }
    }

    void withdraw(Shortage ended) {
        withdraw(request -> request.shortage == ended);
    }

    private @Nullable Request take(String id) {
        Request request = pending.remove(id);
        if (request != null && request.shortage != null) {
            pendingSpecial--;
        }
        return request;
    }

    private int usual() {
        return pending.size() - pendingSpecial + servingUsual.size();
    }

    /** How many more executors the bounds allow. */
    int room() {
        return max - wanted - pendingSpecial - servingSpecial.size();
    }

    boolean isElastic() {
        return max > min;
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
        while (usual() < wanted && !stopped && usualFailures.isPauseOver() && failure() == null) {
            request(null);
        }
    }

    /** Asks for a special executor, or with null for a usual one. */
    void request(@Nullable Shortage shortage) {
        String id = Long.toString(nextId++);
        pending.put(id, new Request(id, shortage));
        if (shortage != null) {
            pendingSpecial++;
            shortage.requested();
        }
        effects.startExecutor(id, shortage == null ? null : shortage.profile());
    }

    /** Whether this is an id that was asked for and then given up, so that its executor comes too late. */
    public boolean isRetired(String id) {
        boolean numeric = !id.isEmpty() && id.length() < 18 && id.chars().allMatch(Character::isDigit);
        return numeric && Long.parseLong(id) < nextId && nextId > 1 && !pending.containsKey(id);
    }

    /** Returns whether the backend started this executor, and so will say how it ends. */
    public boolean registered(ExecutorState executor) {
        Request request = take(executor.id());
        if (request == null) {
            return false;
        }
        if (request.shortage == null) {
            servingUsual.add(request.id);
            usualFailures.reset();
        } else {
            servingSpecial.add(request.id);
            request.shortage.registered(executor);
        }
        return true;
    }

    /** The executor takes no more work. If it was a usual one, another is due. */
    public void left(String id) {
        servingUsual.remove(id);
        servingSpecial.remove(id);
    }

    public void queued(String id, String reason) {
        Request request = pending.get(id);
        if (request != null) {
            request.reason = reason;
        }
    }

    public void running(String id) {
        Request request = pending.get(id);
        if (request != null && !request.running) {
            request.running = true;
            request.reason = "starting";
            clock.after(
                    startTimeout,
                    () -> exited(
                            id,
                            ExitCause.failed("it did not register within " + Clock.describe(startTimeout)
                                    + " (see the setting executor.start.timeout)")));
        }
    }

    /** An executor has ended. This concerns the fleet only if it had not registered. */
    public void exited(String id, ExitCause cause) {
        Request request = take(id);
        if (request == null) {
            return;
        }
        effects.stopExecutor(id);
        String failure = cause.blameless() ? null : cause.reason();
        if (failure != null) {
            log.warn("executor " + id + " failed to start: " + failure);
        }
        if (request.shortage == null) {
            usualFailures.add(failure);
        } else {
            request.shortage.notStarted(failure);
        }
        effects.clusterChanged();
    }

    /** Whether the bounds let this executor go with no other in its place. */
    public boolean mayRelease(String id) {
        return servingSpecial.contains(id) || (servingUsual.contains(id) && servingUsual.size() > min);
    }

    /** The executor is about to leave because it is idle, so no more of its profile are needed. */
    public void release(String id) {
        if (servingUsual.contains(id)) {
            wanted = servingUsual.size() - 1;
            withdraw(request -> request.shortage == null);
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
            return servingUsual.isEmpty() && pending.size() > pendingSpecial;
        }
        return servingUsual.size() < wanted;
    }

    boolean doUsualOnesStart() {
        return !usualFailures.areTooMany();
    }

    /** Why the application has no executor and never will, or null. */
    public @Nullable String failure() {
        boolean none = pending.isEmpty() && servingUsual.isEmpty() && servingSpecial.isEmpty();
        return none && usualFailures.areTooMany() ? usualFailures.describe() : null;
    }

    /** What is known of the executors that are not there, or nothing. */
    public String describeMissing() {
        return pending.isEmpty()
                ? usualFailures.describe()
                : pending.size() + " asked for: " + pending.values().iterator().next().reason;
    }

    /** Throws {@link IllegalStateException} if, after a turn, the fleet exceeds its bounds. */
    public void checkInvariants() {
        checkState(usual() <= wanted && room() >= 0, "the fleet exceeds its bounds");
    }

    private static final class Request {
        private final String id;

        /** What a special executor is for. It is null for a usual one. */
        private final @Nullable Shortage shortage;

        private String reason = "requested";
        private boolean running;

        Request(String id, @Nullable Shortage shortage) {
            this.id = id;
            this.shortage = shortage;
        }
    }
}
