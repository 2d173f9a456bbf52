package io.dispatchery.core.scheduler;

import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.WaitingTasks;
import io.dispatchery.api.event.Event.ExecutorReported;
import io.dispatchery.api.job.ClusterState;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.code.Code;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.Acknowledge;
import io.dispatchery.core.protocol.Message.BlocksCopied;
import io.dispatchery.core.protocol.Message.Draining;
import io.dispatchery.core.protocol.Message.Heartbeat;
import io.dispatchery.core.protocol.Message.Overdue;
import io.dispatchery.core.protocol.Message.Profile;
import io.dispatchery.core.protocol.Message.ReleaseBroadcast;
import io.dispatchery.core.protocol.Message.ReleaseLoader;
import io.dispatchery.core.protocol.Message.RoundTrip;
import io.dispatchery.core.protocol.Message.Stack;
import io.dispatchery.core.protocol.Message.StatusUpdate;
import io.dispatchery.core.protocol.Message.StopExecutor;
import io.dispatchery.core.protocol.Message.Suspension;
import io.dispatchery.core.protocol.Message.TaskStarted;
import io.dispatchery.core.protocol.Pacing;
import io.dispatchery.core.protocol.ResultClaim;
import io.dispatchery.core.scheduler.attempt.Attempt;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.cluster.Fleet;
import io.dispatchery.core.scheduler.cluster.Growth;
import io.dispatchery.core.scheduler.cluster.Membership;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.Effects;
import io.dispatchery.core.scheduler.environment.ExecutorLink;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.scheduler.environment.JobObserver;
import io.dispatchery.core.scheduler.environment.Setup;
import io.dispatchery.core.scheduler.graph.Residents;
import io.dispatchery.core.scheduler.graph.StageGraph;
import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.job.JobTable;
import io.dispatchery.core.scheduler.outbox.Events;
import io.dispatchery.core.scheduler.outbox.Log;
import io.dispatchery.core.scheduler.outbox.Outboxes;
import io.dispatchery.core.scheduler.placement.Placement;
import io.dispatchery.core.scheduler.plan.Invariants;
import io.dispatchery.core.scheduler.plan.Jobs;
import io.dispatchery.core.scheduler.plan.Lineage;
import io.dispatchery.core.scheduler.plan.Planner;
import io.dispatchery.core.scheduler.plan.WorkTable;
import io.dispatchery.core.scheduler.recovery.Departures;
import io.dispatchery.core.scheduler.recovery.Drains;
import io.dispatchery.core.scheduler.recovery.ExecutorLosses;
import io.dispatchery.core.scheduler.recovery.GangFailures;
import io.dispatchery.core.scheduler.recovery.LostOutputs;
import io.dispatchery.core.scheduler.recovery.Retries;
import io.dispatchery.core.scheduler.recovery.Speculation;
import io.dispatchery.core.scheduler.recovery.TimeLimits;
import io.dispatchery.core.settings.SchedulerSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The driver's whole state. Its methods are events, called one at a time; after any number of them, {@link #endTurn}
 * places tasks once and sends one batch to each executor. The same events always give the same effects.
 */
public final class Scheduler {
    private final Effects effects;
    private final Clock clock;
    private final Outboxes outboxes;
    private final Events events;
    private final Membership members;
    private final Fleet fleet;
    private final Growth growth;
    private final StageGraph graph;
    private final JobTable table;
    private final Attempts attempts;
    private final WorkTable works;
    private final Planner planner;
    private final Jobs jobs;
    private final Placement placement;
    private final Departures departures;
    private final Registrar registrar;
    private final Drains drains;
    private final TimeLimits timeLimits;
    private final Speculation speculation;
    private final Outcomes outcomes;
    private final Recalls recalls;
    private final Stacks stacks;
    private final Explainer explainer;
    private final Watchdog watchdog;
    private final WaitingJobs waitingJobs;

    /** Why no job can run any more, or null. */
    private @Nullable String refusal;

    private boolean stopping;
    private boolean abandoned;

    public Scheduler(Setup setup, Effects effects) {
        this.effects = effects;
        clock = new Clock(effects, SchedulerSettings.tickNanos(setup.settings()));
        outboxes = new Outboxes(effects);
        events = new Events(effects, setup.listening());
        Log log = new Log(effects, clock);
        members = new Membership(setup.kinds(), outboxes, clock);
        fleet = new Fleet(setup, effects, clock, log);
        growth = new Growth(fleet, members, setup, effects, clock);
        Residents residents = new Residents(members, effects);
        graph = new StageGraph(members, residents, setup.sharedStore());
        table = new JobTable(events, clock);
        attempts = new Attempts(table, events, clock, setup.resultLimit());
        works = new WorkTable(graph);
        planner = new Planner(graph, works, attempts, events);
        Lineage lineage = new Lineage(works);
        jobs = new Jobs(table, graph, works, planner, lineage, events, setup);
        placement = new Placement(members, growth, table, works, jobs, attempts, setup.policy(), events, clock);
        Retries retries = new Retries(members, works, planner, jobs, attempts, clock, log, setup);
        GangFailures gangs = new GangFailures(works, planner, attempts, retries);
        LostOutputs outputs = new LostOutputs(graph, works, planner, attempts, retries, log);
        ExecutorLosses losses = new ExecutorLosses(graph, works, attempts, retries, gangs, outputs, clock);
        departures = new Departures(members, fleet, residents, losses, placement, events, log, effects, clock);
        registrar = new Registrar(members, fleet, attempts, placement, departures, events, effects);
        drains = new Drains(members, fleet, residents, graph, planner, attempts, departures, clock);
        timeLimits = new TimeLimits(members, fleet, drains, clock);
        speculation = new Speculation(works, planner, attempts, clock);
        outcomes = new Outcomes(graph, residents, works, planner, jobs, attempts, placement, retries, gangs, outputs);
        recalls = new Recalls(graph, jobs, attempts);
        stacks = new Stacks(attempts, events);
        explainer = new Explainer(members, fleet, residents, table, lineage, attempts, placement, stacks);
        watchdog =
                new Watchdog(members, fleet, growth, attempts, placement, departures, drains, gangs, clock, log, setup);
        waitingJobs = new WaitingJobs(table, jobs, lineage, placement, explainer, events, clock, setup);
    }

    /** The driver can now be reached, so executors may be asked for. */
    public void start() {
        fleet.start();
    }

    /** A stage that is in use keeps the code that it has. */
    public void submit(long jobId, JobSpec spec, Code code, JobObserver observer) {
        if (refusal != null) {
            observer.failed(JobFailure.of(refusal));
            observer.stopped();
            return;
        }
        fleet.tryAgain();
        Job job = jobs.start(jobId, spec, code, observer);
        if (spec.deadline() != null && !job.hasEnded()) {
            long nanos = TimeUnit.NANOSECONDS.convert(spec.deadline());
            job.setDeadline(clock.afterRealTime(nanos, () -> missDeadline(job, nanos)));
        }
    }

    private void missDeadline(Job job, long nanos) {
        String reason = "it did not end within its deadline of " + Clock.describe(nanos) + "; " + explain(job.id());
        jobs.fail(job, JobFailure.of(reason));
        recalls.kill(job.id());
    }

    /** Cancels the job and kills its attempts, also those that {@link #cancelGently} let run. */
    public void cancel(long jobId) {
        Job job = table.find(jobId);
        if (job != null) {
            jobs.cancel(job);
        }
        recalls.kill(jobId);
    }

    /** Cancels the job, and lets its attempts that have started finish. */
    public void cancelGently(long jobId) {
        Job job = table.find(jobId);
        if (job != null) {
            recalls.cancel(job);
        }
    }

    /** The host has counted these updates of a job's result. */
    public void acknowledge(List<JobResult.StageUpdates> updates) {
        updates.forEach(graph::acknowledge);
    }

    public void retain(Stage stage, Code code) {
        graph.retain(stage, code);
    }

    public void release(Stage stage) {
        graph.release(stage);
    }

    public void releaseBroadcast(long broadcastId) {
        for (ExecutorState executor : members.all()) {
            executor.outbox().send(new ReleaseBroadcast(broadcastId));
        }
    }

    public void releaseLoader(long loaderId) {
        for (ExecutorState executor : members.all()) {
            executor.outbox().send(new ReleaseLoader(loaderId));
        }
    }

    /** Messages from an executor that has departed are ignored. */
    public void receive(ExecutorLink link, Message message) {
        ExecutorState executor = members.find(link);
        if (executor == null) {
            registrar.receive(link, message, stopping);
        } else if (message instanceof StatusUpdate update) {
            outcomes.accept(executor, update);
        } else if (message instanceof Heartbeat heartbeat) {
            heartbeat(executor, heartbeat);
        } else if (message instanceof RoundTrip trip) {
            placement.paced(executor, new Pacing(trip.nanos()));
        } else if (message instanceof Suspension change) {
            outcomes.accept(executor, change);
        } else if (message instanceof Overdue overdue) {
            outcomes.overdue(executor, overdue.attemptId());
        } else if (message instanceof TaskStarted started) {
            recalls.started(executor, started.attemptId());
        } else if (message instanceof Stack stack) {
            stacks.accept(executor, stack);
        } else if (message instanceof Profile profile) {
            stacks.accept(profile);
        } else if (message instanceof Draining notice) {
            drains.notice(executor, "it was told to end", notice.noticeNanos());
        } else if (message instanceof BlocksCopied report) {
            drains.copied(executor, report);
        }
    }

    private void heartbeat(ExecutorState executor, Heartbeat heartbeat) {
        if (events.isListening()) {
            events.add(new ExecutorReported(
                    events.time(), executor.id(), heartbeat.usedMemoryBytes(), heartbeat.attempts()));
        }
        executor.outbox().send(new Acknowledge());
    }

    /** The bytes of the stage's results with this one; more than any limit if its attempt can no longer win. */
    public long claim(ResultClaim claim) {
        ExecutorState executor = members.find(claim.executorId());
        return executor == null ? Long.MAX_VALUE : attempts.claim(executor, claim.attemptId(), claim.bytes());
    }

    /** The job of an attempt that was not killed, with its stage's loader. The action must not call back, and runs when the attempt is over. */
    public Optional<JobSpec> follow(String executorId, long attemptId, Runnable onEnd) {
        ExecutorState executor = members.find(executorId);
        Attempt attempt = executor == null ? null : attempts.setApart(executor, attemptId, 1);
        if (attempt == null || !(attempt.isLive() || attempt.status() == Attempt.Status.RECALLED)) {
            return Optional.empty();
        }
        attempt.whenOver(onEnd);
        return Optional.of(attempt.launch()
                .job()
                .spec()
                .withClassLoader(attempt.stage().code().loader()));
    }

    /** The members of this attempt's gang that still run, or none if the attempt itself does not. */
    public BitSet liveMembers(String executorId, long attemptId) {
        ExecutorState executor = members.find(executorId);
        return executor == null ? new BitSet() : attempts.liveMembers(executor, attemptId);
    }

    public void disconnected(ExecutorLink link, String reason) {
        ExecutorState executor = members.find(link);
        if (executor != null) {
            departures.disconnected(executor, reason);
        }
    }

    /** The answer to {@link Effects#askForProfile}. The usual profile is the one that the settings describe. */
    public void profileOffered(WaitingTasks tasks, ExecutorProfile profile, boolean usual) {
        if (!stopping) {
            growth.offered(tasks, profile, usual);
        }
    }

    /** The backend has failed to answer {@link Effects#askForProfile}. */
    public void profileNotOffered(WaitingTasks tasks, String reason) {
        growth.notOffered(tasks, reason);
    }

    public void executorQueued(String executorId, String reason) {
        fleet.queued(executorId, reason);
    }

    public void executorPlaced(String executorId, String node) {
        fleet.placed(executorId, node);
    }

    public void executorExpires(String executorId, Duration left) {
        timeLimits.set(executorId, TimeUnit.NANOSECONDS.convert(left));
    }

    /** Asks for executors again, if the fleet has given up on them. */
    public void tryAgain() {
        fleet.tryAgain();
    }

    public void executorRunning(String executorId) {
        fleet.running(executorId);
    }

    public void executorDraining(String executorId, Duration notice) {
        ExecutorState executor = members.find(executorId);
        if (executor != null) {
            drains.notice(executor, "its host took it back", notice.toNanos());
        } else {
            fleet.exited(executorId, ExitCause.preempted("its host took it back"));
        }
    }

    public void executorExited(String executorId, ExitCause cause) {
        fleet.exited(executorId, cause);
        departures.exited(executorId, cause);
    }

    /** Keeps between this many executors from now on. The backend must be one that starts them. */
    public void resize(int least, int most) {
        if (!stopping) {
            watchdog.resize(least, most);
        }
    }

    /** {@code RemoveExecutor}: stops one executor, at no cost to its tasks. */
    public void removeExecutor(String executorId, String reason) {
        ExecutorState executor = members.find(executorId);
        if (executor != null) {
            departures.remove(executor, ExitCause.preempted(reason));
        }
    }

    /** {@code StopExecutors}: asks each executor to stop, and takes no new ones. They stay listed until they hang up. */
    private void stopExecutors(String reason) {
        stopping = true;
        fleet.stop();
        for (ExecutorState executor : members.all()) {
            members.startDraining(executor);
            executor.outbox().send(new StopExecutor(reason, true));
        }
    }

    /** {@code StopDriver}: fails the jobs that are running, refuses later ones, and stops the executors. */
    public void stopDriver(String reason) {
        refusal = reason;
        jobs.failAll(reason);
        effects.clusterChanged();
        departures.driverIsStopping();
        stopExecutors(reason);
    }

    /** Fails every job without touching the state, which an error has left in doubt. Nothing is scheduled after this. */
    public void abandon(String reason) {
        refusal = reason;
        stopping = true;
        abandoned = true;
        table.abandon(reason);
        for (ExecutorState executor : members.all()) {
            executor.link().close(reason);
        }
    }

    /** The host calls this every {@link SchedulerSettings#tickNanos}. */
    public void tick() {
        if (!stopping) {
            clock.tick();
            timeLimits.tick();
            watchdog.tick();
            growth.tick();
            watchdog.makeWay();
            waitingJobs.tick();
            speculation.tick();
            placement.tick();
            outboxes.stopHolding();
        }
    }

    /** The host calls this as {@link Effects#setAlarm} asks. */
    public void alarm() {
        outboxes.alarm();
        events.alarm();
    }

    public void endTurn() {
        if (abandoned) {
            return;
        }
        String failure = fleet.failure();
        if (failure != null
                && fleet.isDoomed()
                && !table.all().isEmpty()
                && members.all().isEmpty()) {
            jobs.failAll(failure);
        }
        String outage = fleet.takeOutage();
        if (outage != null) {
            waitingJobs.failForOutage(outage);
        }
        recalls.endTurn();
        fleet.replenish();
        placement.place(events.holdLaunches());
        outboxes.flush();
        table.announce();
        events.flush();
    }

    public String explain(long jobId) {
        return explainer.explain(jobId);
    }

    public ClusterState cluster() {
        List<ExecutorInfo> executors = new ArrayList<>();
        for (ExecutorState executor : members.all()) {
            executors.add(executor.info());
        }
        return new ClusterState(Collections.unmodifiableList(executors), fleet.pendingCount());
    }

    /** Why it is no use to wait for executors, if that is so: no job can run any more, or none of them starts. */
    public Optional<String> refusal() {
        return Optional.ofNullable(refusal == null && members.all().isEmpty() ? fleet.failure() : refusal);
    }

    /** What is known of the executors that were asked for and are not there, or nothing. */
    public String describeMissingExecutors() {
        return fleet.describeMissing();
    }

    public Optional<ExecutorLink> linkOf(String executorId) {
        return Optional.ofNullable(members.find(executorId)).map(ExecutorState::link);
    }

    /** Throws {@link IllegalStateException} if, after a turn, the state contradicts itself. Slow, so for tests. */
    public void checkInvariants() {
        fleet.checkInvariants();
        graph.checkInvariants();
        attempts.checkInvariants();
        Invariants.check(table, works, planner, attempts);
        placement.checkInvariants();
    }

    /** Whether nothing is left of any job or lease. */
    public boolean isEmpty() {
        return table.all().isEmpty()
                && graph.isEmpty()
                && works.all().isEmpty()
                && attempts.stages().isEmpty()
                && placement.isEmpty();
    }
}
