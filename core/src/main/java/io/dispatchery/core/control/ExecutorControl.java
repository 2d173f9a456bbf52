package io.dispatchery.core.control;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.block.Locations;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.GangHost;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.Batch;
import io.dispatchery.core.protocol.Message.CopyBlocks;
import io.dispatchery.core.protocol.Message.DefineGang;
import io.dispatchery.core.protocol.Message.DefineLocations;
import io.dispatchery.core.protocol.Message.DefineStage;
import io.dispatchery.core.protocol.Message.Draining;
import io.dispatchery.core.protocol.Message.Heartbeat;
import io.dispatchery.core.protocol.Message.KillTask;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.Overdue;
import io.dispatchery.core.protocol.Message.RecallTask;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import io.dispatchery.core.protocol.Message.RegisterExecutorFailed;
import io.dispatchery.core.protocol.Message.RegisteredExecutor;
import io.dispatchery.core.protocol.Message.ReleaseBlocks;
import io.dispatchery.core.protocol.Message.ReleaseBroadcast;
import io.dispatchery.core.protocol.Message.ReleaseLoader;
import io.dispatchery.core.protocol.Message.ReleaseResident;
import io.dispatchery.core.protocol.Message.ReleaseStage;
import io.dispatchery.core.protocol.Message.RemoveBlock;
import io.dispatchery.core.protocol.Message.RoundTrip;
import io.dispatchery.core.protocol.Message.StopExecutor;
import io.dispatchery.core.protocol.Message.Suspension;
import io.dispatchery.core.protocol.Message.TaskStarted;
import io.dispatchery.core.protocol.Outcome;
import io.dispatchery.core.protocol.Pacing;
import io.dispatchery.core.settings.ExecutorSettings;
import io.dispatchery.core.settings.SchedulerSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An executor's control state. Its methods are events, called one at a time and followed by {@link #endTurn}. */
public final class ExecutorControl {
    private final ExecutorEffects effects;
    private final int slots;
    private final long heartbeatNanos;
    private final long driverTimeoutNanos;
    private final Map<Long, DefineStage> stages = new HashMap<>();
    private final Map<Long, Map<Integer, Locations>> shuffles = new HashMap<>();
    private final Map<Long, List<GangHost>> gangs = new HashMap<>();
    private final Backlog queued = new Backlog();
    private final List<Assignment> running = new ArrayList<>();
    private final Set<Long> toKill = new HashSet<>();
    private final Set<Long> toRecall = new HashSet<>();
    private final Reports reports;

    /** The suspended attempts that want their cores back, oldest first, with what tells each that it has them. */
    private final Map<Assignment, Runnable> resuming = new LinkedHashMap<>();

    /** The running attempts that have a time limit and have not been reported as overdue, with when each started. */
    private final Map<Assignment, Long> timed = new LinkedHashMap<>();

    /** The slots that each resident holds, by the attempt that made it. */
    private final Map<Long, Integer> residents = new HashMap<>();

    private Pacing pacing = Pacing.NEAR;
    private int usedSlots;
    private int residentSlots;
    private boolean registered;
    private boolean measure;
    private boolean stopped;
    private boolean alarmIsSet;
    private long lastHeartbeatAt;

    /** Counted in heartbeats, and not by the clock, so that the executor's own pauses do not count. */
    private long driverSilentNanos;

    public ExecutorControl(int slots, Settings settings, ExecutorEffects effects) {
        this.effects = effects;
        this.slots = slots;
        this.reports = new Reports(effects);
        this.heartbeatNanos = settings.get(SchedulerSettings.HEARTBEAT).toNanos();
        this.driverTimeoutNanos = settings.get(ExecutorSettings.DRIVER_TIMEOUT).toNanos();
    }

    /** Asks the driver to register the executor, which must be fully built. */
    public void register(RegisterExecutor registration) {
        lastHeartbeatAt = effects.nanoTime();
        effects.send(registration);
    }

    public void receive(Message message) {
        driverSilentNanos = 0;
        if (stopped) {
            return;
        }
        if (message instanceof Batch batch) {
            for (Message inner : batch.messages()) {
                receive(inner);
            }
        } else if (message instanceof LaunchTask launch) {
            accept(launch);
        } else if (message instanceof DefineStage stage) {
            stages.put(stage.stageId(), stage);
        } else if (message instanceof DefineLocations news) {
            shuffles.put(news.stageId(), news.inputs());
        } else if (message instanceof ReleaseStage release) {
            stages.remove(release.stageId());
            shuffles.remove(release.stageId());
            gangs.remove(release.stageId());
            effects.releaseStage(release.stageId());
        } else if (message instanceof ReleaseBlocks release) {

            effects.removeBlocks(release.stageId());

        } else if (message instanceof DefineGang gang) {
            gangs.put(gang.stageId(), gang.hosts());
        } else if (message instanceof KillTask kill) {
            toKill.add(kill.attemptId());
        } else if (message instanceof RecallTask recall) {
            toRecall.add(recall.attemptId());
        } else if (message instanceof RemoveBlock remove) {
            effects.removeBlock(remove.block());
        } else if (message instanceof CopyBlocks copy) {
            effects.copyBlocks(copy.from(), copy.blocks());
        } else if (message instanceof ReleaseResident release) {
            int cores = requireNonNull(residents.remove(release.attemptId()), "there is no such resident");
            usedSlots -= cores;
            residentSlots -= cores;
            effects.releaseResident(release.attemptId());
        } else if (message instanceof ReleaseBroadcast release) {
            effects.releaseBroadcast(release.broadcastId());
        } else if (message instanceof ReleaseLoader release) {
            effects.releaseLoader(release.loaderId());
        } else if (message instanceof RegisteredExecutor welcome) {
            registered = true;
            measure = welcome.measure();
        } else if (message instanceof RegisterExecutorFailed refusal) {
            stop("the driver refused this executor: " + refusal.reason(), false);
        } else if (message instanceof StopExecutor order) {
            stop("the driver stopped this executor: " + order.reason(), order.orderly());
        }
    }

    private void accept(LaunchTask launch) {
        DefineStage stage = requireNonNull(stages.get(launch.stageId()), "a launch came before its stage");
        Map<Integer, Locations> inputs = shuffles.getOrDefault(launch.stageId(), Map.of());
        List<GangHost> gang = gangs.getOrDefault(launch.stageId(), List.of());
        Assignment.Launch shared = new Assignment.Launch(launch, stage, inputs, gang, effects.nanoTime());
        // A gang's member must not be given back, even if an attempt has resumed on the cores that were meant for it.
        if (stage.cores() == 0 || !gang.isEmpty()) {
            for (int i = 0; i < launch.count(); i++) {
                start(new Assignment(shared, i));
            }
        } else {
            queued.add(shared);
            reports.launched(Math.max(0, queued.size() - (slots - usedSlots)), !launch.last());
        }
    }

    /** The executor calls this once for each attempt that was started. */
    public void finished(Assignment attempt, Outcome outcome) {
        Assignment last = running.remove(running.size() - 1);
        if (last != attempt) {
            last.position = attempt.position;
            running.set(last.position, last);
        }
        attempt.running = false;
        if (attempt.suspended) {
            wake(resuming.remove(attempt));
        } else {
            usedSlots -= attempt.stage().cores();
        }
        if (attempt.stage().resident()) {
            keepIfSucceeded(attempt, outcome);
        }
        if (attempt.timeLimitNanos() > 0) {
            timed.remove(attempt);
        }
        reports.add(outcome, attempt.stage().stageId());
    }

    private void keepIfSucceeded(Assignment attempt, Outcome outcome) {
        if (outcome.ending() instanceof Ending.Succeeded) {
            residents.put(attempt.attemptId(), attempt.stage().cores());
            residentSlots += attempt.stage().cores();
            usedSlots += attempt.stage().cores();
        } else {
            effects.releaseResident(attempt.attemptId());
        }
    }

    /** The attempt waits, and others may have its cores. */
    public void suspend(Assignment attempt) {
        Runnable waiting = resuming.remove(attempt);
        if (attempt.running && (!attempt.suspended || waiting != null)) {
            usedSlots -= attempt.suspended ? 0 : attempt.stage().cores();
            attempt.suspended = true;
            effects.send(new Suspension(attempt.attemptId(), true));
        }
        wake(waiting);
    }

    /** The attempt wants its cores back. The action must not block, and runs once the attempt may go on. */
    public void resume(Assignment attempt, Runnable granted) {
        if (attempt.running && attempt.suspended && !stopped) {
            resuming.put(attempt, granted);
            effects.send(new Suspension(attempt.attemptId(), false));
        } else {
            granted.run();
        }
    }

    /** An attempt that wants its cores back goes on, even if that is more than the executor has for a while. */
    public void resumeNow(Assignment attempt) {
        Runnable granted = resuming.remove(attempt);
        if (granted != null) {
            attempt.suspended = false;
            usedSlots += attempt.stage().cores();
            granted.run();
        }
    }

    private static void wake(@Nullable Runnable granted) {
        if (granted != null) {
            granted.run();
        }
    }

    /** The executor has been told that it will be ended. */
    public void drain(Duration notice) {
        if (registered) {
            effects.send(new Draining(notice.toNanos()));
        } else {
            stop("it was told to end", true);
        }
    }

    /** The executor calls this with each measurement of the round trip to the driver, after {@link #register}. */
    public void roundTripMeasured(long nanos) {
        if (!stopped && nanos != pacing.roundTripNanos()) {
            pacing = new Pacing(nanos);
            effects.send(new RoundTrip(nanos));
        }
    }

    public void tick() {
        long now = effects.nanoTime();
        if (!stopped && !timed.isEmpty()) {
            reportOverdue(now);
        }
        if (stopped || now - lastHeartbeatAt < heartbeatNanos) {
            return;
        }
        lastHeartbeatAt = now;
        driverSilentNanos += heartbeatNanos;
        if (driverSilentNanos > driverTimeoutNanos) {
            stop("the driver has been silent for longer than the setting driver.timeout", false);
            return;
        }
        Map<Long, Measurements> progress = new TreeMap<>();
        if (measure) {
            running.forEach(attempt ->
                    progress.put(attempt.attemptId(), handleOf(attempt).measure()));
        }
        effects.send(new Heartbeat(effects.usedMemoryBytes(), progress));
    }

    private void reportOverdue(long now) {
        for (Assignment attempt : List.copyOf(timed.keySet())) {
            if (now - requireNonNull(timed.get(attempt)) > attempt.timeLimitNanos()) {
                timed.remove(attempt);
                effects.send(new Overdue(attempt.attemptId()));
            }
        }
    }

    /** The executor calls this as {@link ExecutorEffects#setAlarm} asks. It ends the wait of held successes, and of a slow queue. */
    public void alarm() {
        alarmIsSet = false;
        reports.stopHolding();
        if (queued.size() > 0 && effects.nanoTime() - queued.oldestArrival() > pacing.maxWaitNanos()) {
            queued.giveBack(reports::addUnstarted);
        }
    }

    /** Kills what runs, and ends the executor. Later calls do nothing. */
    public void stop(String reason, boolean orderly) {
        if (!stopped) {
            stopped = true;
            queued.clear();
            running.forEach(attempt -> handleOf(attempt).kill());
            effects.stop(reason, orderly);
        }
    }

    /** Starts what fits, and reports what is due. */
    public void endTurn() {
        if (stopped) {
            return;
        }
        if (!toRecall.isEmpty()) {
            recall();
        }
        if (!toKill.isEmpty()) {
            kill();
        }
        startWhatFits();
        reports.sendIfDue(usedSlots < slots, queued.size());
        if (!alarmIsSet && (queued.size() > 0 || reports.isHolding())) {
            alarmIsSet = true;
            effects.setAlarm(Pacing.HOLD_NANOS);
        }
    }

    private void recall() {
        queued.remove(toRecall, new Ending.Returned(), reports::addUnstarted);
        for (Assignment attempt : running) {
            if (toRecall.contains(attempt.attemptId()) && !handleOf(attempt).recall()) {
                effects.send(new TaskStarted(attempt.attemptId()));
            }
        }
        toRecall.clear();
        reports.stopHolding();
    }

    private void kill() {
        queued.remove(toKill, new Ending.Killed(), reports::addUnstarted);
        for (Assignment attempt : running) {
            if (toKill.contains(attempt.attemptId())) {
                handleOf(attempt).kill();
            }
        }
        toKill.clear();
        // The driver times a kill, even one that came too late.
        reports.stopHolding();
    }

    private void startWhatFits() {
        while (!resuming.isEmpty()) {
            Assignment first = resuming.keySet().iterator().next();
            // A resident may have taken its cores for good, so it waits only while other attempts have some.
            if (first.stage().cores() > slots - usedSlots && usedSlots > residentSlots) {
                return;
            }
            resumeNow(first);
        }
        Assignment next;
        while ((next = queued.pollFitting(slots - usedSlots)) != null) {
            start(next);
        }
    }

    private void start(Assignment attempt) {
        attempt.handle = effects.start(attempt, measure);
        attempt.running = true;
        attempt.position = running.size();
        running.add(attempt);
        usedSlots += attempt.stage().cores();
        if (attempt.timeLimitNanos() > 0) {
            timed.put(attempt, effects.nanoTime());
        }
    }

    private static RunningAttempt handleOf(Assignment started) {
        return requireNonNull(started.handle);
    }

    /** The attempts that have been started and have not finished. */
    public List<RunningAttempt> running() {
        List<RunningAttempt> handles = new ArrayList<>(running.size());
        for (Assignment attempt : running) {
            handles.add(handleOf(attempt));
        }
        return handles;
    }

    /** Whether someone listens to the driver's events. */
    public boolean isMeasuring() {
        return measure;
    }

    /** Whether nothing is left of any stage. */
    public boolean isEmpty() {
        return stages.isEmpty()
                && shuffles.isEmpty()
                && gangs.isEmpty()
                && residents.isEmpty()
                && queued.size() == 0
                && running.isEmpty()
                && usedSlots == 0;
    }
}
