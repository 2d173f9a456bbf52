package io.dispatchery.core.scheduler.cluster;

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
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The executors that were asked of the backend: how many there should be, and those that fail to start. */
public final class Fleet {
    private static final long FIRST_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int MOST_DOUBLINGS = 9;

    private final Effects effects;
    private final Clock clock;
    private final Log log;

    private final int failureBudget;
    private final long startTimeout;
    private final long backlogTimeout;
    private final Map<String, Request> pending = new LinkedHashMap<>();
    private final Set<String> serving = new HashSet<>();
    private int min;
    private int max;
    private int wanted;
    private long nextId = 1;
    private int failuresInARow;
    private String lastFailure = "";
    private long nextStartAt;
    private long noBacklogAt;

    public Fleet(Setup setup, Effects effects, Clock clock, Log log) {
        Settings settings = setup.settings();
        this.effects = effects;
        this.clock = clock;
        this.log = log;
        this.min = setup.startsExecutors() ? settings.get(StandardSettings.EXECUTORS) : 0;
        this.max = setup.startsExecutors() ? Math.max(min, settings.get(StandardSettings.MAX_EXECUTORS)) : 0;
        this.failureBudget = settings.get(SchedulerSettings.START_FAILURES);
        this.startTimeout = setup.nanos(SchedulerSettings.START_TIMEOUT);
        this.backlogTimeout = setup.nanos(SchedulerSettings.BACKLOG_TIMEOUT);
    }

    public void start() {
        wanted = min;
    }

    /** Sets new bounds, and withdraws the requests that exceed them. Returns how many serving executors still do. */
    public int resize(int least, int most) {
        min = least;
        max = most;
        wanted = Math.max(least, Math.min(wanted, most));
        List<String> requests = new ArrayList<>(pending.keySet());
        for (int i = requests.size() - 1; i >= 0 && pending.size() + serving.size() > wanted; i--) {
            pending.remove(requests.get(i));
            effects.stopExecutor(requests.get(i));
        }
        return Math.max(0, serving.size() - wanted);
    }

    public boolean isServing(String id) {
        return serving.contains(id);
    }

    /** Asks for the executors that are lacking. */
    public void replenish() {
        while (pending.size() + serving.size() < wanted && clock.now() >= nextStartAt && failure() == null) {
            String id = Long.toString(nextId++);
            pending.put(id, new Request());
            effects.startExecutor(id);
        }
    }

    /** Whether this is an id that was asked for and then given up, so that its executor comes too late. */
    public boolean isRetired(String id) {
        boolean numeric = !id.isEmpty() && id.length() < 18 && id.chars().allMatch(Character::isDigit);
        return numeric && Long.parseLong(id) < nextId && nextId > 1 && !pending.containsKey(id);
    }

    /** Returns whether the backend started this executor, and so will say how it ends. */
    public boolean registered(String id) {
        if (pending.remove(id) == null) {
            return false;
        }
        serving.add(id);
        failuresInARow = 0;
        nextStartAt = 0;
        return true;
    }

    /** The executor takes no more work, so another is due. */
    public void left(String id) {
        serving.remove(id);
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
        if (pending.remove(id) == null) {
            return;
        }
        effects.stopExecutor(id);
        if (!cause.blameless()) {
            failuresInARow++;
            lastFailure = cause.reason();
            log.warn("executor " + id + " failed to start: " + lastFailure);
        }
        nextStartAt = clock.now() + (FIRST_BACKOFF_NANOS << Math.min(failuresInARow, MOST_DOUBLINGS));
        effects.clusterChanged();
    }

    /** How many executors the fleet would add now, if as many tasks were waiting. */
    public int mostToAdd() {
        return serving.size() >= wanted ? Math.min(max - wanted, Math.max(1, wanted)) : 0;
    }

    /** Doubles the fleet while tasks keep waiting for slots. They are counted up to {@link #mostToAdd}. */
    public void tick(long backlog) {
        if (backlog == 0) {
            noBacklogAt = clock.now();
        } else if (wanted == 0 || clock.now() - noBacklogAt >= backlogTimeout) {
            wanted += (int) backlog;
        }
    }

    /** Whether an idle executor may go. If so, no other takes its place. */
    public boolean release(String id) {
        if (!serving.contains(id) || serving.size() <= min) {
            return false;
        }
        wanted = serving.size() - 1;
        for (String unneeded : pending.keySet()) {
            effects.stopExecutor(unneeded);
        }
        pending.clear();
        return true;
    }

    public void stop() {
        wanted = 0;
        nextStartAt = Long.MAX_VALUE;
    }

    public int pendingCount() {
        return pending.size();
    }

    /** Whether more executors may yet come. Those that keep failing beside one that serves are no ground for hope. */
    public boolean mayGrow() {
        if (failuresInARow >= failureBudget) {
            return serving.isEmpty() && !pending.isEmpty();
        }
        return !pending.isEmpty() || serving.size() < max;
    }

    /** Why the application has no executor and never will, or null. */
    public @Nullable String failure() {
        return failuresInARow >= failureBudget && pending.isEmpty() && serving.isEmpty() ? describeFailures() : null;
    }

    /** What is known of the executors that are not there, or nothing. */
    public String describeMissing() {
        if (!pending.isEmpty()) {
            return pending.size() + " asked for: " + pending.values().iterator().next().reason;
        }
        return failuresInARow > 0 ? describeFailures() : "";
    }

    private String describeFailures() {
        return failuresInARow + " executors in a row failed to start; the last: " + lastFailure;
    }

    private static final class Request {
        private String reason = "requested";
        private boolean running;
    }
}
