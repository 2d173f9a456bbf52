package io.dispatchery.core.scheduler;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.job.ClusterState;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.code.Code;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.BlocksCopied;
import io.dispatchery.core.protocol.Message.Draining;
import io.dispatchery.core.protocol.Message.Heartbeat;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import io.dispatchery.core.protocol.Message.RegisterExecutorFailed;
import io.dispatchery.core.protocol.Message.RegisterOtherVersion;
import io.dispatchery.core.protocol.Message.RegisteredExecutor;
import io.dispatchery.core.protocol.Message.ReleaseBroadcast;
import io.dispatchery.core.protocol.Message.ReleaseLoader;
import io.dispatchery.core.protocol.Message.StatusUpdate;
import io.dispatchery.core.protocol.Message.StopExecutor;
import io.dispatchery.core.protocol.ResultClaim;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The driver's whole state. Its methods are events, called one at a time; after any number of them, {@link #endTurn}
 * places tasks once and sends one batch to each executor. The same events always give the same effects.
 */
public final class Scheduler {
    private final Effects effects;
    private final boolean listening;
    private final Clock clock;
    private final Alarm alarm;
    private final Events events;
    private final Membership members;
    private final Fleet fleet;
    private final StageGraph graph;
    private final JobQueue queue;
    private final Recalls recalls;
    private final Placement placement;
    private final Jobs jobs;
    private final Outcomes outcomes;
    private final Departures departures;
    private final Explainer explainer;
    private final Watchdog watchdog;

    /** Why no job can run any more, or null. */
    private @Nullable String refusal;

    private boolean stopping;
    private boolean abandoned;

    public Scheduler(Setup setup, Effects effects) {
        this.effects = effects;
        listening = setup.listening();
        clock = new Clock(effects, SchedulerSettings.tickNanos(setup.settings()));
        events = new Events(effects, listening);
        alarm = new Alarm(effects);
        members = new Membership(setup.kinds(), alarm, clock);
        fleet = new Fleet(setup, effects, clock);
        graph = new StageGraph(members, setup.sharedStore());
        queue = new JobQueue(setup.policy());
        Attempts attempts = new Attempts(members, queue, events, clock, setup.resultLimit());
        Planner planner = new Planner(graph, attempts, queue, events);
        Room room = new Room(members);
        Queues queues = new Queues(members, attempts, room);
        recalls = new Recalls(members, room, alarm, clock);
        placement = new Placement(members, queue, attempts, room, queues);
        jobs = new Jobs(graph, planner, queue, events, setup);
        outcomes = new Outcomes(members, graph, attempts, planner, queues, queue, jobs, events, clock, setup);
        departures = new Departures(members, fleet, graph, attempts, outcomes, queues, events, effects, clock);
        explainer = new Explainer(members, fleet);
        watchdog = new Watchdog(members, fleet, departures, attempts, jobs, queue, explainer, events, clock, setup);
    }

    /** The driver can now be reached, so executors may be asked for. */
    public void start() {
        fleet.start();
    }

    /** A stage that is in use keeps the code that it has. */
    public void submit(long jobId, JobSpec spec, Code code, JobObserver observer) {
        if (refusal != null) {
            observer.failed(refusal, null);
        } else {
            StageState last = graph.stateOf(spec.last(), code);
            jobs.start(new JobState(jobId, spec, last, observer, effects.nanoTime(), clock.now()));
        }
    }

    public void cancel(long jobId) {
        JobState job = jobs.find(jobId);
        if (job != null) {
            jobs.cancel(job);
        }
    }

    public void retain(Stage stage, Code code) {
        graph.stateOf(stage, code).leases++;
    }

    public void release(Stage stage) {
        StageState state = graph.retained(stage);
        state.leases--;
        graph.collect(state);
    }

    public void releaseBroadcast(long broadcastId) {
        for (ExecutorData executor : members.all()) {
            members.send(executor, new ReleaseBroadcast(broadcastId));
        }
    }

    public void releaseLoader(long loaderId) {
        for (ExecutorData executor : members.all()) {
            members.send(executor, new ReleaseLoader(loaderId));
        }
    }

    /** Messages from an executor that has departed are ignored. */
    public void receive(Link link, Message message) {
        ExecutorData executor = members.find(link);
        if (executor == null) {
            if (message instanceof RegisterExecutor registration) {
                register(link, registration);
            } else if (message instanceof RegisterOtherVersion other) {
                refuse(
                        link,
                        "the executor speaks protocol version " + other.version() + " and the driver " + Message.VERSION
                                + "; give both the same release of Dispatchery");
            }
        } else if (message instanceof StatusUpdate update) {
            outcomes.accept(executor, update);
        } else if (message instanceof Heartbeat heartbeat) {
            events.executorReported(executor, heartbeat);
            members.acknowledge(executor);
        } else if (message instanceof Draining notice) {
            departures.notice(executor, "it was told to end", notice.noticeNanos());
        } else if (message instanceof BlocksCopied report) {
            departures.copied(executor, report);
        }
    }

    /** The bytes of the stage's results with this one; more than any limit if its attempt can no longer win. */
    public long claim(ResultClaim claim) {
        ExecutorData executor = members.find(claim.executorId());
        Attempt attempt = executor == null ? null : executor.attempts.covering(claim.attemptId());
        return attempt == null || attempt.killed
                ? Long.MAX_VALUE
                : attempt.stage.ledger.claim(attempt.partition + (int) (claim.attemptId() - attempt.id), claim.bytes());
    }

    private void register(Link link, RegisterExecutor registration) {
        String id = registration.info().id();
        String objection = stopping ? "the driver is stopping" : members.objection(registration);
        if (objection == null && fleet.isRetired(id)) {
            objection = "the driver has given up on executor " + id;
        }
        if (objection != null) {
            refuse(link, objection);
            return;
        }
        ExecutorData executor = new ExecutorData(registration, link, clock.now());
        members.add(executor);
        if (fleet.registered(id)) {
            departures.manage(executor);
        }
        members.send(executor, new RegisteredExecutor(link.host(), listening));
        events.executorAdded(executor);
        effects.clusterChanged();
    }

    private static void refuse(Link link, String reason) {
        link.send(new RegisterExecutorFailed(reason));
        link.close(reason);
    }

    public void disconnected(Link link, String reason) {
        ExecutorData executor = members.find(link);
        if (executor != null) {
            departures.disconnected(executor, reason);
        }
    }

    public void executorQueued(String executorId, String reason) {
        fleet.queued(executorId, reason);
    }

    public void executorRunning(String executorId) {
        fleet.running(executorId);
    }

    public void executorDraining(String executorId, Duration notice) {
        ExecutorData executor = members.find(executorId);
        if (executor != null) {
            departures.notice(executor, "its host took it back", notice.toNanos());
        } else {
            fleet.exited(executorId, ExitCause.preempted("its host took it back"));
        }
    }

    public void executorExited(String executorId, ExitCause cause) {
        fleet.exited(executorId, cause);
        departures.exited(executorId, cause);
    }

    /** {@code RemoveExecutor}: stops one executor, at no cost to its tasks. */
    public void removeExecutor(String executorId, String reason) {
        ExecutorData executor = members.find(executorId);
        if (executor != null) {
            departures.remove(executor, ExitCause.preempted(reason));
        }
    }

    /** {@code StopExecutors}: asks each executor to stop, and takes no new ones. They stay listed until they hang up. */
    private void stopExecutors(String reason) {
        stopping = true;
        fleet.stop();
        for (ExecutorData executor : members.all()) {
            executor.draining = true;
            members.loadChanged(executor);
            members.send(executor, new StopExecutor(reason, true));
        }
    }

    /** {@code StopDriver}: fails the jobs that are running, refuses later ones, and stops the executors. */
    public void stopDriver(String reason) {
        refuseJobs(reason);
        events.executorsDismissed();
        stopExecutors(reason);
    }

    /** Fails every job without touching the state, which an error has left in doubt. Nothing is scheduled after this. */
    public void abandon(String reason) {
        refusal = reason;
        stopping = true;
        abandoned = true;
        jobs.announce();
        for (JobState job : jobs.all()) {
            job.observer.failed(reason, null);
        }
        for (ExecutorData executor : members.all()) {
            executor.link.close(reason);
        }
    }

    private void refuseJobs(String reason) {
        refusal = reason;
        jobs.failAll(reason);
        effects.clusterChanged();
    }

    /** To be called every {@link SchedulerSettings#tickNanos}. */
    public void tick() {
        clock.advance();
        if (!stopping) {
            recalls.tick();
            watchdog.tick();
        }
    }

    /** To be called as {@link Effects#setAlarm} asks. */
    public void alarm() {
        alarm.wentOff();
        members.alarm();
        recalls.alarm();
    }

    public void endTurn() {
        if (abandoned) {
            return;
        }
        String failure = fleet.failure();
        if (failure != null && refusal == null && members.all().isEmpty()) {
            refuseJobs(failure);
        }
        fleet.replenish();
        jobs.settle();
        placement.place();
        recalls.forIdleSlots();
        if (!queue.unrankable.isEmpty()) {
            queue.unrankable.forEach((job, error) -> jobs.fail(job, "the scheduling policy threw " + error, null));
            queue.unrankable.clear();
        }
        members.flush();
        jobs.announce();
        events.flush();
    }

    public String explain(long jobId) {
        JobState job = jobs.find(jobId);
        return job == null ? "the job has ended" : explainer.explain(job);
    }

    public ClusterState cluster() {
        List<ExecutorInfo> executors = new ArrayList<>();
        for (ExecutorData executor : members.all()) {
            executors.add(executor.info);
        }
        return new ClusterState(Collections.unmodifiableList(executors), fleet.pendingCount());
    }

    /** Why no job can run any more, if that is so. */
    public Optional<String> refusal() {
        return Optional.ofNullable(refusal);
    }

    /** What is known of the executors that were asked for and are not there, or nothing. */
    public String describeMissingExecutors() {
        return fleet.describeMissing();
    }

    public Optional<Link> linkOf(String executorId) {
        return Optional.ofNullable(members.find(executorId)).map(executor -> executor.link);
    }

    /** Throws {@link IllegalStateException} if, after a turn, the state contradicts itself. Slow, so for tests. */
    public void checkInvariants() {
        Invariants.check(members, graph, jobs);
    }

    /** Whether nothing is left of any job or lease. */
    public boolean isEmpty() {
        return jobs.all().isEmpty()
                && graph.all().isEmpty()
                && members.all().stream().allMatch(executor -> executor.attempts.isEmpty());
    }
}
