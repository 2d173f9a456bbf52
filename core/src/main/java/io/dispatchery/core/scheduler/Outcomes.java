package io.dispatchery.core.scheduler;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message.ReleaseResident;
import io.dispatchery.core.protocol.Message.StatusUpdate;
import io.dispatchery.core.protocol.Message.Suspension;
import io.dispatchery.core.protocol.Outcome;
import io.dispatchery.core.scheduler.attempt.Attempt;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.scheduler.graph.Residents;
import io.dispatchery.core.scheduler.graph.StageGraph;
import io.dispatchery.core.scheduler.graph.Winners;
import io.dispatchery.core.scheduler.placement.Placement;
import io.dispatchery.core.scheduler.plan.Jobs;
import io.dispatchery.core.scheduler.plan.Planner;
import io.dispatchery.core.scheduler.plan.StageWork;
import io.dispatchery.core.scheduler.plan.WorkTable;
import io.dispatchery.core.scheduler.recovery.GangFailures;
import io.dispatchery.core.scheduler.recovery.LostOutputs;
import io.dispatchery.core.scheduler.recovery.Retries;
import java.time.Duration;

/** Decides what an executor's report of an attempt means: a winner, a retry, a recomputation, or nothing. */
final class Outcomes {
    private final StageGraph graph;
    private final Residents residents;
    private final WorkTable works;
    private final Planner planner;
    private final Jobs jobs;
    private final Attempts attempts;
    private final Placement placement;
    private final Retries retries;
    private final GangFailures gangs;
    private final LostOutputs lostOutputs;

    Outcomes(
            StageGraph graph,
            Residents residents,
            WorkTable works,
            Planner planner,
            Jobs jobs,
            Attempts attempts,
            Placement placement,
            Retries retries,
            GangFailures gangs,
            LostOutputs lostOutputs) {
        this.graph = graph;
        this.residents = residents;
        this.works = works;
        this.planner = planner;
        this.jobs = jobs;
        this.attempts = attempts;
        this.placement = placement;
        this.retries = retries;
        this.gangs = gangs;
        this.lostOutputs = lostOutputs;
    }

    void accept(ExecutorState executor, StatusUpdate update) {
        boolean gaveBack = false;
        for (Outcome outcome : update.outcomes()) {
            accept(executor, outcome);
            gaveBack |= outcome.ending() instanceof Ending.Returned;
        }
        executor.outbox().reported();
        placement.reported(executor, gaveBack);
    }

    /** The outcome may cover several launches, and attempts that were killed meanwhile. */
    private void accept(ExecutorState executor, Outcome outcome) {
        for (int done = 0; done < outcome.count(); ) {
            Attempt attempt = attempts.setApart(executor, outcome.attemptId() + done, outcome.count() - done);
            if (attempt == null) {
                return;
            }
            if (attempt.stage().isSealed()) {
                attempt = requireNonNull(attempts.setApart(executor, attempt.id(), 1));
            }
            accept(attempt, outcome, done);
            if (attempt.stage().isGang()) {
                gangs.memberEnded(attempt.stage());
            }
            done += attempt.count();
        }
    }

    private void accept(Attempt attempt, Outcome outcome, int position) {
        Ending ending = outcome.ending();
        Measurements metrics = outcome.metrics().share(position, position + attempt.count(), outcome.count());
        if (!attempt.isLive()) {
            AttemptStatus status = ending instanceof Ending.Returned ? AttemptStatus.RETURNED : AttemptStatus.KILLED;
            attempts.retire(attempt, status, attempt.killReason(), metrics);
            if (ending instanceof Ending.Succeeded success) {
                discard(attempt, success);
            }
        } else if (ending instanceof Ending.Succeeded success && breaksSeal(attempt, success, position)) {
            refuseChange(attempt, success, metrics);
        } else if (ending instanceof Ending.Succeeded success) {
            attempts.retire(attempt, AttemptStatus.SUCCEEDED, "", metrics);
            win(attempt, success, position, outcome.runNanos() / outcome.count());
        } else if (ending instanceof Ending.Failed thrown) {
            attempts.retire(attempt, thrown, metrics);
            failed(attempt, JobFailure.of(thrown));
        } else if (ending instanceof Ending.InputLost lost) {
            attempts.retire(attempt, AttemptStatus.INPUT_LOST, lost.input().reason(), metrics);
            planner.requeue(attempt);
            lostOutputs.unreadable(attempt, lost.input());
        } else {
            attempts.retire(attempt, AttemptStatus.RETURNED, "given back before it started", metrics);
            attempt.stage().attemptCounts().set(attempt.partition(), attempt.end(), attempt.number());
            placement.returned(works.get(attempt.stage()));
            planner.requeue(attempt);
        }
    }

    private static boolean breaksSeal(Attempt attempt, Ending.Succeeded success, int position) {
        return attempt.stage().isSealed() && attempt.stage().ledger().differs(attempt.partition(), success, position);
    }

    private void refuseChange(Attempt attempt, Ending.Succeeded success, Measurements metrics) {
        String reason = "the output of " + attempt + " was lost, and came out different when it was computed again."
                + " The driver has already taken it, or a value that was made from it, so it cannot change."
                + " Make its function deterministic: give it a seed, and sort what it takes from a set or a map";
        attempts.retire(attempt, AttemptStatus.FAILED, reason, metrics);
        discard(attempt, success);
        retries.failed(attempt, JobFailure.permanent(reason));
    }

    /** Frees what an attempt has left on its executor, since its success does not count. */
    private void discard(Attempt attempt, Ending.Succeeded success) {
        if (success.wroteBlock()) {
            graph.deleteBlock(attempt.executor(), attempt.block());
        }
        if (attempt.stage().spec().isResident()) {
            attempt.executor().outbox().send(new ReleaseResident(attempt.id()));
        }
    }

    private void win(Attempt winner, Ending.Succeeded success, int firstResult, long runNanos) {
        StageWork work = works.get(winner.stage());
        work.runTime().measured(winner.count(), runNanos);
        if (work.partitions().needed() == winner.count()) {
            placement.finished(work);
        }
        retries.succeeded(work, winner);
        if (winner.stage().spec().isResident()) {
            residents.add(new Residents.Resident(winner.stage(), winner.id(), winner.executor(), winner.resources()));
        }
        jobs.publish(
                work,
                new Winners(winner.partition(), winner.end(), winner.id(), winner.executor(), success, firstResult));
    }

    /** An attempt has given up its cores, or wants them back. */
    void accept(ExecutorState executor, Suspension change) {
        Attempt attempt = attempts.setApart(executor, change.attemptId(), 1);
        if (attempt != null) {
            attempts.setSuspended(attempt, change.suspended());
            if (change.suspended()) {
                placement.suspended(attempt);
                executor.outbox().reported();
            }
            placement.reported(executor, false);
        }
    }

    /** The attempt has run for longer than its job allows. */
    void overdue(ExecutorState executor, long attemptId) {
        Attempt attempt = attempts.setApart(executor, attemptId, 1);
        if (attempt != null && attempt.isLive()) {
            Duration limit =
                    requireNonNull(attempt.launch().job().spec().retries().attemptTimeout());
            String reason = "it ran for longer than the job's attemptTimeout of " + Clock.describe(limit.toNanos());
            attempts.kill(attempt, reason);
            failed(attempt, JobFailure.timeout(reason + Stacks.of(attempt)));
        } else if (attempt != null && attempt.status() == Attempt.Status.RECALLED) {
            attempts.kill(attempt, "it ran for longer than the job's attemptTimeout");
        }
    }

    private void failed(Attempt attempt, JobFailure cause) {
        if (attempt.stage().isGang() && !cause.isPermanent()) {
            gangs.failed(attempt, cause);
        } else {
            retries.failed(attempt, cause);
        }
    }
}
