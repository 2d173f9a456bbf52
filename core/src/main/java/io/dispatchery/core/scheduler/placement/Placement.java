package io.dispatchery.core.scheduler.placement;

import static com.google.common.base.Preconditions.checkState;

import io.dispatchery.api.policy.SchedulingPolicy;
import io.dispatchery.core.protocol.Pacing;
import io.dispatchery.core.scheduler.attempt.Attempt;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.cluster.Backlog;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.cluster.Growth;
import io.dispatchery.core.scheduler.cluster.Membership;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.job.JobTable;
import io.dispatchery.core.scheduler.outbox.Events;
import io.dispatchery.core.scheduler.plan.Constraint;
import io.dispatchery.core.scheduler.plan.Jobs;
import io.dispatchery.core.scheduler.plan.StageWork;
import io.dispatchery.core.scheduler.plan.WorkTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lines ready work up in the policy's order, and at the end of each turn launches all that finds room. */
public final class Placement {
    private final Growth growth;
    private final JobTable table;
    private final WorkTable works;
    private final Jobs jobs;
    private final Attempts attempts;
    private final SchedulingPolicy policy;
    private final Clock clock;
    private final WaitQueues queues;
    private final Reservations reservations;
    private final ExecutorQueues executorQueues;
    private final Offers offers;
    private final Pins pins;
    private final RunTimeGuesses guesses = new RunTimeGuesses();
    private boolean held;

    public Placement(
            Membership members,
            Growth growth,
            JobTable table,
            WorkTable works,
            Jobs jobs,
            Attempts attempts,
            SchedulingPolicy policy,
            Events events,
            Clock clock) {
        this.growth = growth;
        this.table = table;
        this.works = works;
        this.jobs = jobs;
        this.attempts = attempts;
        this.policy = policy;
        this.clock = clock;
        this.queues = new WaitQueues(members, growth, this::countReady);
        this.pins = new Pins(members);
        this.reservations = new Reservations(clock);
        Launcher launcher = new Launcher(attempts, queues, events);
        this.executorQueues = new ExecutorQueues(attempts, reservations, launcher);
        this.offers = new Offers(reservations, executorQueues, launcher, clock);
    }

    /** Places all that can be placed now. While launches are held for a listener, work only lines up. */
    public void place(boolean hold) {
        held = hold;
        queues.followMembership();
        for (WaitQueue.Entry entry = next(); entry != null && !hold; entry = next()) {
            giveTurn(entry);
        }
        queues.endTurn();
        reservations.endTurn();
    }

    private void giveTurn(WaitQueue.Entry entry) {
        StageWork work = entry.stages().first();
        if (waitsIn(entry, work) && !tryToPlace(entry.queue(), work)) {
            queues.passOver(entry.queue());
        } else if (!waitsIn(entry, work)) {
            queues.remove(entry, work);
        }
    }

    /** Brings the queues up to date with the jobs and stages that have changed, and returns the first entry. */
    private WaitQueue.@Nullable Entry next() {
        while (true) {
            Job job = table.pollChanged();
            StageWork work = job == null ? works.pollChanged() : null;
            if (job != null) {
                reorder(job);
            } else if (work != null) {
                lineUp(work);
            } else {
                return queues.first();
            }
        }
    }

    private void reorder(Job job) {
        if (!job.takesTurns()) {
            queues.remove(job);
        }
        if (!queues.isEmpty()) {
            queues.rerank(job, rank(job, !queues.of(job).isEmpty()));
        }
    }

    private void lineUp(StageWork work) {
        if (!work.isReady()) {
            return;
        }
        String refusal = pins.refusal(work.stage());
        if (refusal != null) {
            jobs.failThoseThatWant(work, 0, work.stage().partitions(), job -> true, JobFailure.of(refusal));
            return;
        }
        Job job = work.owner();
        Ranks ranks = rank(job.root(), true);
        if (job.hasEnded()) {
            return;
        }
        if (waitsUnder(work, Constraint.NONE)) {
            queues.add(work, Constraint.NONE, ranks, clock.now());
        }
        for (Constraint constraint : work.partitions().offeredConstraints()) {
            queues.add(work, constraint, ranks, clock.now());
        }
    }

    /** For a job that does not wait, only the rank of its group matters. */
    private Ranks rank(Job job, boolean waits) {
        try {
            return new Ranks(policy.rankGroup(job.group().share()), waits ? policy.rank(job.share()) : 0);
        } catch (Throwable e) {
            jobs.fail(job, JobFailure.of("the scheduling policy threw " + e));
            return new Ranks(0, 0);
        }
    }

    /** Whether the stage still has something for that entry to launch. */
    private boolean waitsIn(WaitQueue.Entry entry, StageWork work) {
        return work.runsUnder(entry.job(), entry.depth())
                && work.isReady()
                && waitsUnder(work, entry.queue().requirements().constraint());
    }

    /** A gang starts once its last run is over, and under a constraint if any member has one. */
    private boolean waitsUnder(StageWork work, Constraint constraint) {
        boolean gang = work.stage().isGang();
        if (gang && !attempts.isSettled(work.stage())) {
            return false;
        }
        return constraint.isNone()
                ? work.partitions().unconstrained() >= (gang ? work.stage().partitions() : 1)
                : work.partitions().offeredConstraints().contains(constraint);
    }

    private boolean tryToPlace(WaitQueue queue, StageWork work) {
        try {
            guesses.guess(work);
            return offers.place(queue, work);
        } catch (UnsendableStageException e) {
            JobFailure failure = JobFailure.of(String.valueOf(e.getMessage()));
            jobs.failThoseThatWant(work, 0, work.stage().partitions(), job -> true, failure);
            return true;
        }
    }

    /** The executor has registered, or has reported. With {@code gaveBack}, its queue came back in that report. */
    public void reported(ExecutorState executor, boolean gaveBack) {
        if (executor.slots().isIdle()) {
            reservations.endIsolation(executor);
        }
        executorQueues.reported(executor, gaveBack);
        queues.update(executor);
    }

    /** The executor has measured its round trip. */
    public void paced(ExecutorState executor, Pacing pacing) {
        executorQueues.paced(executor, pacing);
    }

    /** An attempt has given up its cores, and what it waits for may have nowhere else to run. */
    public void suspended(Attempt attempt) {
        reservations.endIsolation(attempt.executor());
        StageWork work = works.find(attempt.stage());
        if (work != null) {
            guesses.waits(work.runTime());
        }
    }

    /** Whether the last turn held its launches for a listener. */
    public boolean isHeld() {
        return held;
    }

    /** Whether some executor is kept for a suspect. */
    public boolean isIsolating() {
        return reservations.isAnyIsolated();
    }

    public void departed(ExecutorState executor) {
        reservations.endIsolation(executor);
        executorQueues.departed(executor);
        pins.departed(executor.id());
    }

    /** It is known why the executor left, so the stages that wait for it alone can fail with that. */
    public void explained(ExecutorState executor, String reason) {
        pins.explained(executor.id(), reason);
        for (WaitQueue queue : queues.all()) {
            if (executor.id().equals(queue.requirements().needs().executorId())) {
                queue.entries()
                        .flatMap(entry -> entry.stages().stream().filter(work -> waitsIn(entry, work)))
                        .forEach(works::noteChange);
            }
        }
    }

    /** The stage's last needed attempt has succeeded. */
    public void finished(StageWork work) {
        guesses.finished(work.runTime());
    }

    /** Attempts of the stage were given back before they started. */
    public void returned(StageWork work) {
        guesses.withdraw(work.runTime());
    }

    public void tick() {
        queues.tick();
    }

    /** How many partitions wait in the queue, counted no further than this. */
    private long countReady(WaitQueue queue, long most) {
        long[] count = {0};
        boolean enough = queue.entries()
                .anyMatch(entry -> entry.stages().stream()
                        .filter(work -> waitsIn(entry, work))
                        .anyMatch(work ->
                                (count[0] += Math.max(1, work.partitions().ready())) >= most));
        return enough ? most : count[0];
    }

    /** Whether the executor suits some ready partition that the executors have room for when they are idle. */
    public boolean hasWorkFor(ExecutorState executor) {
        return hasWorkFor(executor, queue -> true);
    }

    /** Whether it {@linkplain #hasWorkFor has such work} of a job whose turn comes before this one. */
    public boolean hasWorkBefore(Backlog.Turn turn, ExecutorState executor) {
        return hasWorkFor(executor, queue -> queue.turn().compareTo(turn) < 0);
    }

    private boolean hasWorkFor(ExecutorState executor, Predicate<WaitQueue> counts) {
        queues.followMembership();
        for (WaitQueue queue : queues.served()) {
            Requirements requirements = queue.requirements();
            if (executor.suits(requirements.kind(), requirements.needs())
                    && countReady(queue, 1) > 0
                    && counts.test(queue)) {
                return true;
            }
        }
        return false;
    }

    /** These executors get no new work, until the next call. */
    public void withhold(Set<ExecutorState> executors) {
        reservations.withhold(executors);
    }

    /** The stages that wait in the queues for which the fleet would add usual executors. */
    public List<StageWork> waitingForUsualExecutors() {
        return queues.all().stream()
                .filter(queue -> queue.shortage().isForUsualExecutors())
                .flatMap(WaitQueue::entries)
                .flatMap(entry -> entry.stages().stream().filter(work -> waitsIn(entry, work)))
                .toList();
    }

    /** Why the fleet does not grow for the stage, or nothing. */
    public String obstacleToGrowth(StageWork work) {
        for (WaitQueue.Entry entry : queues.of(work.owner().root())) {
            String obstacle = entry.stages().contains(work)
                    ? growth.obstacle(entry.queue().shortage())
                    : "";
            if (!obstacle.isEmpty()) {
                return obstacle;
            }
        }
        return "";
    }

    /**
     * The stages that have waited for longer than the timeout for what no executor has. It takes calls at intervals to find one.
     *
     * @param elapsed the time since the last call
     * @param isHopeless whether no executor could run a stage, nor any other with the same needs
     */
    public List<StageWork> hopelessFor(long timeout, long elapsed, Predicate<StageState> isHopeless) {
        List<StageWork> found = new ArrayList<>();
        for (WaitQueue queue : queues.all()) {
            if (queue.isEmpty()
                    || !isHopeless.test(queue.first().stages().first().stage())
                    || queue.count(1) == 0
                    || growth.isBehindProgress(queue.shortage(), elapsed)) {
                queue.notHopeless();
                continue;
            }
            // An executor on its way stops the count. If it restarted it, replacements could keep a job for ever.
            long counted = growth.mayRelieve(queue.shortage()) ? 0 : elapsed;
            if (queue.addHopeless(counted) > timeout && counted > 0) {
                queue.entries()
                        .filter(entry -> clock.now() - entry.since() > timeout)
                        .forEach(entry -> entry.stages().stream()
                                .filter(work -> waitsIn(entry, work))
                                .forEach(found::add));
            }
        }
        return found;
    }

    public boolean isEmpty() {
        return queues.isEmpty();
    }

    /** Throws {@link IllegalStateException} if, after a turn, a stage is ready and in no queue. */
    public void checkInvariants() {
        for (StageWork work : works.all()) {
            List<Constraint> constraints = new ArrayList<>(work.partitions().offeredConstraints());
            constraints.add(Constraint.NONE);
            for (Constraint constraint : constraints) {
                Requirements requirements = Requirements.of(work.stage(), constraint);
                checkState(
                        !work.isReady()
                                || !waitsUnder(work, constraint)
                                || queues.of(work.owner().root()).stream()
                                        .anyMatch(entry ->
                                                entry.queue().requirements().equals(requirements)
                                                        && entry.stages().contains(work)),
                        "%s is ready but in no queue",
                        work.stage());
            }
        }
    }
}
