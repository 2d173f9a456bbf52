package io.dispatchery.core.scheduler;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.core.block.LostInput;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message.RemoveBlock;
import io.dispatchery.core.protocol.Message.StatusUpdate;
import io.dispatchery.core.protocol.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides what the end of an attempt means: a winner, a retry, a recomputation or a failed job. */
final class Outcomes {
    private static final int STRIKES_TO_EXCLUDE = 4;
    private static final long EXCLUSION_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Membership members;
    private final StageGraph graph;
    private final Attempts attempts;
    private final Planner planner;
    private final Queues queues;
    private final JobQueue queue;
    private final Jobs jobs;
    private final Events events;
    private final Clock clock;
    private final int failureBudget;
    private final int preemptionBudget;

    Outcomes(
            Membership members,
            StageGraph graph,
            Attempts attempts,
            Planner planner,
            Queues queues,
            JobQueue queue,
            Jobs jobs,
            Events events,
            Clock clock,
            Setup setup) {
        this.members = members;
        this.graph = graph;
        this.attempts = attempts;
        this.planner = planner;
        this.queues = queues;
        this.queue = queue;
        this.jobs = jobs;
        this.events = events;
        this.clock = clock;
        this.failureBudget = setup.settings().get(SchedulerSettings.TASK_FAILURES);
        this.preemptionBudget = setup.settings().get(SchedulerSettings.PREEMPTIONS);
    }

    void accept(ExecutorData executor, StatusUpdate update) {
        for (Outcome outcome : update.outcomes()) {
            accept(executor, outcome);
        }
        boolean recalled = members.recalling().remove(executor);
        executor.reportIsDue = false;
        members.loadChanged(executor);
        queues.reported(executor, recalled);
        if (executor.flushOnReport) {
            executor.reportIsDue = true;
            members.flushThisTurn(executor);
        }
    }

    /** The outcome may cover several launches, and attempts that were killed meanwhile. */
    private void accept(ExecutorData executor, Outcome outcome) {
        for (int done = 0; done < outcome.count(); ) {
            Attempt attempt = attempts.retire(executor, outcome.attemptId() + done, outcome.count() - done);
            if (attempt == null) {
                return;
            }
            accept(attempt, outcome, done);
            done += attempt.count;
        }
    }

    private void accept(Attempt attempt, Outcome outcome, int position) {
        Ending ending = outcome.ending();
        if (attempt.killed) {
            events.attemptEnded(attempt, AttemptStatus.KILLED, "killed", outcome.metrics());
            if (ending instanceof Ending.Succeeded success && success.wroteBlock()) {
                members.send(attempt.executor, new RemoveBlock(attempt.block()));
            }
            attempts.releaseIfIdle(attempt.stage);
        } else if (ending instanceof Ending.Succeeded success) {
            events.attemptEnded(attempt, AttemptStatus.SUCCEEDED, "", outcome.metrics());
            attempt.stage.measured(attempt.count, outcome.runNanos() / outcome.count());
            win(attempt, success, position);
        } else if (ending instanceof Ending.Failed failure) {
            events.attemptEnded(attempt, AttemptStatus.FAILED, failure.summary(), outcome.metrics());
            troubleOf(attempt).failed.add(attempt);
            charge(attempt, failure.summary(), failure);
            requeue(attempt);
        } else if (ending instanceof Ending.InputLost lost) {
            events.attemptEnded(attempt, AttemptStatus.INPUT_LOST, lost.input().reason(), outcome.metrics());
            inputLost(attempt, lost.input());
            requeue(attempt);
        } else {
            events.attemptEnded(attempt, AttemptStatus.RETURNED, "taken back before it started", outcome.metrics());
            attempt.stage.guessedNanos = 0;
            for (int partition = attempt.partition; partition < attempt.end(); partition++) {
                attempt.stage.launches[partition]--;
            }
            requeue(attempt);
        }
    }

    private void win(Attempt winner, Ending.Succeeded success, int firstResult) {
        StageState stage = winner.stage;
        attempts.kill(stage, winner.partition);
        for (int partition : stage.ledger.publish(winner, success, firstResult)) {
            planner.rollBack(stage, partition);
            jobs.invalidatePlan();
        }
        winner.executor.strikes = 0;
        winner.executor.lastSuccessId = winner.lastId();
        if (!stage.troubles.isEmpty() || !stage.retries.isEmpty()) {
            IntStream.range(winner.partition, winner.end()).forEach(partition -> closeRecord(stage, partition));
        }
        stage.needed.clear(winner.partition, winner.end());
        stage.neededCount -= winner.count;
        jobs.progressed(stage);
        if (stage.neededCount == 0) {
            queues.finished(stage);
            planner.finished(stage);
            graph.releaseBehind(stage);
        }
    }

    /** A failure at a task that then succeeds elsewhere speaks against the executor, if it has had no success since. */
    private void closeRecord(StageState stage, int partition) {
        stage.retries.remove(partition);
        Trouble trouble = stage.troubles.remove(partition);
        for (Attempt failed : trouble == null ? List.<Attempt>of() : trouble.failed) {
            ExecutorData executor = failed.executor;
            if (executor.lastSuccessId < failed.id && ++executor.strikes >= STRIKES_TO_EXCLUDE) {
                executor.excluded = true;
                executor.excludedUntil = clock.now() + EXCLUSION_NANOS;
            }
        }
    }

    private void inputLost(Attempt consumer, LostInput lost) {
        for (StageState producer : consumer.stage.inputs) {
            if (producer.id != lost.stageId() || lost.partition() >= producer.partitions()) {
                continue;
            }
            Ledger ledger = producer.ledger;
            ExecutorData holder = ledger.holder(lost.partition());
            boolean current = ledger.block(lost.partition()).attemptId() == lost.attemptId()
                    && consumer.id >= ledger.movedBeforeAttempt;
            if (holder != null && current) {
                IntStream gone = lost.holderUnreachable()
                        ? ledger.heldBy(executor -> executor == holder)
                        : damaged(ledger, holder, lost);
                gone.forEach(partition -> jobs.lose(producer, partition, lost.reason()));
            }
        }
    }

    /**
     * One bad block may be chance, and a second is its disk's fault. Readers find them one at a time, so the holder's
     * other old blocks are given up with the second.
     */
    private IntStream damaged(Ledger ledger, ExecutorData holder, LostInput lost) {
        long doubtfulBefore = holder.doubtfulBeforeAttempt;
        if (lost.attemptId() >= doubtfulBefore) {
            holder.doubtfulBeforeAttempt = attempts.nextId();
            return IntStream.of(lost.partition());
        }
        return ledger.heldBy(executor -> executor == holder)
                .filter(partition -> ledger.block(partition).attemptId() < doubtfulBefore);
    }

    /**
     * Ends the attempts of an executor that has departed. Unless it was blameless they become suspects. Returns those that
     * had the executor to themselves, which wait for {@link #verdict}.
     */
    List<Attempt> executorLost(ExecutorData executor, boolean blameless) {
        boolean wasIsolated = executor.isolated;
        List<Attempt> accused = new ArrayList<>();
        while (!executor.attempts.isEmpty()) {
            long oldest = executor.attempts.all().iterator().next().id;
            Attempt attempt = requireNonNull(attempts.retire(executor, oldest, 1));
            events.attemptEnded(attempt, AttemptStatus.EXECUTOR_LOST, executor.departureReason, Measurements.NONE);
            attempts.releaseIfIdle(attempt.stage);
            graph.deleteBlock(executor, attempt.block());
            if (blameless && !attempt.killed) {
                preempted(attempt);
            } else if (!attempt.killed) {
                Trouble trouble = troubleOf(attempt);
                trouble.suspect = true;
                if (wasIsolated) {
                    trouble.awaitsVerdict = true;
                    accused.add(attempt);
                }
            }
        }
        jobs.invalidatePlan();
        return accused;
    }

    /** The cause of the death of the attempt's executor is now known, or never will be. */
    void verdict(Attempt accused, boolean blameless) {
        Trouble trouble = accused.stage.troubles.get(accused.partition);
        if (trouble != null && trouble.awaitsVerdict) {
            trouble.awaitsVerdict = false;
            if (blameless) {
                preempted(accused);
            } else {
                charge(accused, "its executor died while it ran alone: " + accused.executor.departureReason, null);
            }
            requeue(accused);
        }
    }

    /** No fault of the task's. But one that needs longer than its host ever grants would run for ever. */
    private void preempted(Attempt attempt) {
        if (++troubleOf(attempt).preemptions >= preemptionBudget) {
            jobs.failThoseNeeding(
                    attempt.stage,
                    attempt.partition,
                    attempt + " had its executor taken away " + preemptionBudget
                            + " times (see the setting task.preemptions); the last time: "
                            + attempt.executor.departureReason,
                    null);
        }
    }

    private void charge(Attempt attempt, String why, Ending.@Nullable Failed failure) {
        int failures = ++troubleOf(attempt).failures;
        if (failure != null && failure.permanent()) {
            jobs.failThoseNeeding(attempt.stage, attempt.partition, why, failure);
        } else if (failures >= failureBudget) {
            String times = failures == 1 ? " failed on " : " failed " + failures + " times, last on ";
            jobs.failThoseNeeding(
                    attempt.stage, attempt.partition, attempt + times + attempt.executor + ": " + why, failure);
        }
    }

    private static Trouble troubleOf(Attempt attempt) {
        return attempt.stage.troubles.computeIfAbsent(attempt.partition, partition -> new Trouble());
    }

    private void requeue(Attempt attempt) {
        if (attempt.stage.isGang()) {
            jobs.invalidatePlan();
        } else {
            for (int partition = attempt.partition; partition < attempt.end(); partition++) {
                attempt.stage.offer(partition);
            }
            queue.offer(attempt.stage);
        }
    }
}
