package io.dispatchery.core.scheduler.recovery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.scheduler.attempt.Attempt;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.cluster.Membership;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.scheduler.environment.Setup;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.job.TaskHistory;
import io.dispatchery.core.scheduler.outbox.Log;
import io.dispatchery.core.scheduler.plan.Constraint;
import io.dispatchery.core.scheduler.plan.Jobs;
import io.dispatchery.core.scheduler.plan.Planner;
import io.dispatchery.core.scheduler.plan.StageWork;
import io.dispatchery.core.scheduler.plan.WorkTable;
import io.dispatchery.core.settings.SchedulerSettings;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Has tasks run again, and fails their jobs once a budget is spent. */
public final class Retries {
    /** How often a back-off, or the setting for isolation, is doubled at most. */
    private static final int MAX_DOUBLINGS = 6;

    /** How long a retry waits for an executor where it has not failed, unless it is the last try. */
    private static final long AVOIDANCE_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** Once more tasks of a stage than this have failed, only the summaries of their first exceptions are kept. */
    private static final int MAX_KEPT_EXCEPTIONS = 100;

    private static final long EXCLUSION_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Membership members;
    private final WorkTable works;
    private final Planner planner;
    private final Jobs jobs;
    private final Attempts attempts;
    private final Clock clock;
    private final Log log;
    private final int defaultTries;
    private final int preemptionBudget;
    private final int recomputationBudget;
    private final long isolationNanos;

    private String loggedFrames = "";

    public Retries(
            Membership members,
            WorkTable works,
            Planner planner,
            Jobs jobs,
            Attempts attempts,
            Clock clock,
            Log log,
            Setup setup) {
        this.members = members;
        this.works = works;
        this.planner = planner;
        this.jobs = jobs;
        this.attempts = attempts;
        this.clock = clock;
        this.log = log;
        this.defaultTries = setup.settings().get(SchedulerSettings.TASK_FAILURES);
        this.preemptionBudget = setup.settings().get(SchedulerSettings.PREEMPTIONS);
        this.recomputationBudget = setup.settings().get(SchedulerSettings.RECOMPUTATIONS);
        this.isolationNanos = setup.nanos(SchedulerSettings.ISOLATION);
    }

    /** Charges the attempt's task with a failure. It runs again after its job's back-off, if it has tries left. */
    public void failed(Attempt attempt, JobFailure cause) {
        int partition = attempt.partition();
        StageWork work = works.findNeeding(attempt.stage(), partition);
        if (work == null) {
            return;
        }
        Job owner = work.owner();
        TaskHistory history = owner.history(work.stage(), partition);
        if (attempts.hasLive(work.stage(), partition) && !cause.isPermanent()) {
            // It may have failed only because its twin holds something that both need.
            history.forbidTwins();
            log.inform(attempt + " failed on " + attempt.executor() + ", and its twin goes on: " + cause.reason());
            return;
        }
        Ending.Failed thrown = cause.thrown();
        boolean many = owner.histories(work.stage()).size() > MAX_KEPT_EXCEPTIONS;
        history.addFailure(many && thrown != null ? thrown.summaryOnly() : thrown);
        if (thrown != null) {
            history.threwOn(attempt.executor(), attempt.id());
        }
        int failures = history.failures();

        backOff(attempt, work, failures, cause);
        if (cause.isPermanent()) {
            giveUp(work, partition, job -> true, cause.after(history.thrownFirst()));
        } else if (failures >= tries(owner)) {
            String times = failures == 1 ? " failed on " : " failed " + failures + " times, last on ";
            JobFailure failure =
                    cause.prefixed(attempt + times + attempt.executor() + ": ").after(history.thrownFirst());
            Predicate<Job> spent = job -> failures >= tries(job) && (!cause.timedOut() || allowsNoMore(job, attempt));
            giveUp(work, partition, spent, failure);
        } else {
            log.inform(attempt + " of job " + owner.id() + " failed on " + attempt.executor() + ", in try " + failures
                    + " of " + tries(owner) + ", and runs again: " + cause.reason() + newFrames(thrown));
        }
    }

    /** The stack trace below its first line, unless the log has just shown the same. */
    private String newFrames(Ending.@Nullable Failed thrown) {
        int start = thrown == null ? -1 : thrown.stackTrace().indexOf("\n\tat ");
        if (thrown == null || start < 0 || thrown.stackTrace().substring(start).equals(loggedFrames)) {
            return "";
        }
        loggedFrames = thrown.stackTrace().substring(start);
        return loggedFrames;
    }

    private int tries(Job job) {
        return requireNonNullElse(job.spec().retries().tries(), defaultTries);
    }

    /** Whether the job's own time limit would have ended an attempt that timed out. */
    private static boolean allowsNoMore(Job job, Attempt timedOut) {
        Duration own = job.spec().retries().attemptTimeout();
        return own != null
                && own.compareTo(requireNonNull(
                                timedOut.launch().job().spec().retries().attemptTimeout()))
                        <= 0;
    }

    private void backOff(Attempt failed, StageWork work, int failures, JobFailure cause) {
        int partition = failed.partition();
        long nanos = doubled(
                TimeUnit.NANOSECONDS.convert(work.owner().spec().retries().backoff()), failures - 1);
        if (attempts.hasLive(work.stage(), partition)) {
            return;
        }
        if (cause.timedOut() && failed.executor().isEmbedded()) {
            Runnable resume = delay(work, partition);
            clock.afterRealTime(nanos, () -> awaitEnd(failed, work, cause, resume));
        } else if (nanos > 0) {
            clock.afterRealTime(nanos, delay(work, partition));
        } else {
            retry(work, partition);
        }
    }

    /** Nothing can free a slot that is stuck in the driver's JVM, so a task that sticks gets no second one. */
    private void awaitEnd(Attempt timedOut, StageWork work, JobFailure cause, Runnable resume) {
        if (!attempts.isHeld(timedOut)) {
            resume.run();
        } else if (timedOut.status() != Attempt.Status.STUCK) {
            clock.after(0, () -> awaitEnd(timedOut, work, cause, resume));
        } else if (work.partitions().isDelayed(timedOut.partition())) {
            JobFailure failure = cause.prefixed(timedOut + " ignores its kill, and so is not tried again: ");
            giveUp(work, timedOut.partition(), job -> allowsNoMore(job, timedOut), failure);
            resume.run();
        }
    }

    private static long doubled(long nanos, int times) {
        int shift = Math.min(times, MAX_DOUBLINGS);
        return nanos > Long.MAX_VALUE >> shift ? Long.MAX_VALUE : nanos << shift;
    }

    /** Has a needed partition run again at once, where its history allows, unless a twin still runs. */
    void retry(StageWork work, int partition) {
        if (attempts.hasLive(work.stage(), partition)) {
            return;
        }
        TaskHistory history = work.owner().history(work.stage(), partition);
        Set<ExecutorState> avoided =
                work.stage().isGang() ? Set.of() : Set.copyOf(history.failedOn().keySet());
        boolean suspect = history.isSuspect();
        long isolation = suspect ? isolationOf(history, work.stage()) : 0;
        Constraint constraint = new Constraint(avoided, false, isolation, suspect && history.outlivedIsolation());
        planner.retry(work, partition, constraint);
        if (!avoided.isEmpty() && history.failures() + 1 < tries(work.owner())) {
            stopAvoidingLater(work, partition, constraint);
        }
    }

    /** What runs on the other executors may be waiting for this very task. */
    private void stopAvoidingLater(StageWork work, int partition, Constraint constraint) {
        int attemptsSoFar = work.stage().attemptCounts().of(partition);
        clock.after(AVOIDANCE_NANOS, () -> {
            if (work.partitions().isReady(partition)
                    && work.stage().attemptCounts().of(partition) == attemptsSoFar) {
                planner.retry(work, partition, constraint.avoidingNone());
            }
        });
    }

    /**
     * The setting, doubled for each further death that cleared nothing up. From the third death on it is also more than twice
     * the runs that made the task a suspect, or a task that takes long to kill its executor would never do so alone. A task
     * that takes no core only waits, so its runs say nothing.
     */
    private long isolationOf(TaskHistory suspect, StageState stage) {
        int further = suspect.diedOn().size() - 2;
        long nanos = doubled(isolationNanos, Math.max(0, further - suspect.failures()));
        boolean computes = stage.spec().needs().cores() > 0;
        // Doubling leaves suspects with few values, and so few queues.
        while (computes && further > 0 && nanos > 0 && nanos / 2 <= suspect.nanosToDeath()) {
            nanos *= 2;
        }
        return nanos;
    }

    /** Keeps a needed partition with no live attempt from running. The result ends this delay, and no later one. */
    Runnable delay(StageWork work, int partition) {
        planner.delay(work, partition);
        int attemptsSoFar = work.stage().attemptCounts().of(partition);
        return () -> {
            if (work.partitions().isDelayed(partition)
                    && work.stage().attemptCounts().of(partition) == attemptsSoFar) {
                retry(work, partition);
            }
        };
    }

    /** Fails the jobs that need the partition if, for the stage's present owner, it has been lost too often. */
    void checkLosses(StageState stage, int partition, String reason) {
        StageWork work = works.findNeeding(stage, partition);
        if (work == null) {
            return;
        }
        TaskHistory history = work.owner().history(stage, partition);
        String spent = spentBudget(history, "task " + partition + " of " + stage);
        if (spent != null) {
            giveUp(work, partition, job -> true, JobFailure.of(spent + "; the last time: " + reason));
        }
    }

    /** Says which budget for losses the task has spent and what to change, or returns null. */
    private @Nullable String spentBudget(TaskHistory history, String task) {
        if (history.recomputations() > recomputationBudget) {
            return "the output of " + task + " was lost " + history.recomputations()
                    + " times (see the setting task.recomputations). If executors keep dying, give them more memory,"
                    + " or keep outputs apart from them with store=shared. If they cannot reach each other, see the"
                    + " settings executor.host and executor.advertised.host";
        }
        if (history.preemptions() >= preemptionBudget) {
            return task + " had its executor taken away " + history.preemptions()
                    + " times (see the setting task.preemptions). If executors do not last as long as the stage takes,"
                    + " give them more time, use more of them, or keep outputs apart from them with store=shared";
        }
        return null;
    }

    private void giveUp(StageWork work, int partition, Predicate<Job> spent, JobFailure failure) {
        TaskHistory history = work.owner().history(work.stage(), partition);
        if (jobs.failThoseThatWant(work, partition, partition + 1, spent, failure)) {
            history.reset();
        }
    }

    /** A task that succeeds speaks against the executors where it threw, if they have had no success since. */
    public void succeeded(StageWork work, Attempt winner) {
        winner.executor().health().succeeded(winner.lastId());
        Map<Integer, TaskHistory> histories = work.owner().histories(work.stage());
        for (int partition = winner.partition(); partition < winner.end() && !histories.isEmpty(); partition++) {
            TaskHistory history = histories.get(partition);
            if (history != null) {
                history.failedOn().forEach(this::strike);
                history.endRunOfFailures();
            }
        }
    }

    private void strike(ExecutorState executor, long attemptId) {
        if (executor.health().failedAlone(attemptId) && members.exclude(executor, EXCLUSION_NANOS)) {
            log.warn(executor + " keeps failing tasks that succeed elsewhere, so for " + Clock.describe(EXCLUSION_NANOS)
                    + " it gets only work that no other can run");
        }
    }
}
