package io.dispatchery.core.scheduler.recovery;

import io.dispatchery.core.scheduler.attempt.Attempt;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.scheduler.graph.StageGraph;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.job.TaskHistory;
import io.dispatchery.core.scheduler.plan.StageWork;
import io.dispatchery.core.scheduler.plan.WorkTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Recovers what an executor took with it. The work runs again at once, and is charged when the cause is known.
 *
 * <p>A task that has been on two executors that died unexplained is a <em>suspect</em>. From that second death
 * on, one in which it had the executor to itself counts as its failure, and placement tries to arrange that.
 */
public final class ExecutorLosses {
    private final StageGraph graph;
    private final WorkTable works;
    private final Attempts attempts;
    private final Retries retries;
    private final GangFailures gangs;
    private final LostOutputs outputs;
    private final Clock clock;

    /**
     * What was lost with one executor, and is yet to be charged.
     *
     * @param alone whether the executor held one attempt, or members of one gang, and nothing else
     */
    record Loss(ExecutorState executor, List<LostTask> tasks, boolean alone, List<LostOutputs.Needed> outputs) {}

    /**
     * An attempt that was lost.
     *
     * @param owner the job whose budgets its loss comes under
     * @param suspect whether the task was one when this death had been counted
     * @param resume lets the task run again, if it waits to hear the cause
     */
    record LostTask(Attempt attempt, Job owner, TaskHistory history, boolean suspect, Runnable resume) {}

    public ExecutorLosses(
            StageGraph graph,
            WorkTable works,
            Attempts attempts,
            Retries retries,
            GangFailures gangs,
            LostOutputs outputs,
            Clock clock) {
        this.graph = graph;
        this.works = works;
        this.attempts = attempts;
        this.retries = retries;
        this.gangs = gangs;
        this.outputs = outputs;
        this.clock = clock;
    }

    /** Ends the attempts of an executor that has left, and drops its outputs. {@link #charge} must follow. */
    Loss recover(ExecutorState executor, String reason) {
        List<Attempt> held = attempts.retireAll(executor, reason);
        boolean alone = held.size() == 1
                || held.stream()
                        .allMatch(attempt -> attempt.stage().isGang()
                                && attempt.stage().equals(held.get(0).stage()));
        List<LostTask> tasks = new ArrayList<>();
        Set<StageState> excused = gangs.excuse(held);
        for (Attempt attempt : held) {
            graph.deleteBlock(executor, attempt.block());
            StageWork work = works.findNeeding(attempt.stage(), attempt.partition());
            boolean killedForPeer = attempt.status() == Attempt.Status.KILLED && excused.contains(attempt.stage());
            if ((attempt.isLive() || killedForPeer) && work != null) {
                tasks.add(runAgain(attempt, work, alone));
            }
        }
        List<LostOutputs.Needed> needed = outputs.lose(graph.onlyOn(executor));
        graph.departed(executor);
        held.stream().map(Attempt::stage).filter(StageState::isGang).forEach(gangs::memberEnded);
        outputs.checkBudgets(needed, reason);
        return new Loss(executor, tasks, alone, needed);
    }

    private LostTask runAgain(Attempt attempt, StageWork work, boolean alone) {
        int partition = attempt.partition();
        TaskHistory history = work.owner().history(work.stage(), partition);
        history.addDeath(
                attempt.executor(),
                clock.now() - attempt.launchedAt(),
                !alone && attempt.launch().isolated());
        Runnable resume = () -> {};
        if (history.isSuspect() && !attempts.hasLive(work.stage(), partition)) {
            resume = retries.delay(work, partition);
        } else {
            retries.retry(work, partition);
        }
        return new LostTask(attempt, work.owner(), history, history.isSuspect(), resume);
    }

    /** The cause of the loss is now known, or never will be. */
    void charge(Loss loss, boolean blameless, String reason) {
        if (blameless) {
            loss.executor.health().excuse();
        }
        for (LostTask task : loss.tasks) {
            int partition = task.attempt.partition();
            if (blameless) {
                task.history.removeDeath(loss.executor);
            } else if (task.suspect) {
                // The suspect answers for these deaths, so they do not use up other jobs' recomputations.
                task.history.diedOn().forEach(executor -> executor.health().excuse());
            }
            if (!blameless && task.suspect && loss.alone && !task.owner.hasEnded()) {
                retries.failed(task.attempt, JobFailure.of("its executor died while it ran alone: " + reason));
            } else {
                task.history.addLostAttempt();
                task.resume.run();
                retries.checkLosses(task.attempt.stage(), partition, reason);
            }
        }
        outputs.charge(loss.outputs, loss.executor, reason);
    }
}
