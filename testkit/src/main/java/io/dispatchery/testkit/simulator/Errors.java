package io.dispatchery.testkit.simulator;

import static java.util.Objects.requireNonNullElse;

import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.settings.SchedulerSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps what was done to each executor and task, and checks that a job's error is justified by it. */
final class Errors {
    private static final Pattern BLAMED = Pattern.compile("(?:the output of )?task (\\d+) of stage \"(\\d+)\" (\\w+)");

    private static final Pattern FAILED_STARTS = Pattern.compile("(\\d+) executors in a row failed to start");

    /** The reason with which the host refuses executors for a while. */
    static final String OUTAGE = "an outage";

    static final String BROKEN_SEAL = "came out different";

    private final Settings settings;
    private final Set<Stage> sealed = new HashSet<>();
    private final List<Program> programs;
    private final Map<String, Fate> fates = new HashMap<>();
    private final Map<Task, TaskRecord> records = new HashMap<>();

    /** Whether the driver may release executors of its own accord. Nothing outside shows when it begins to. */
    private boolean elastic;

    private boolean resized;

    /** The registered executors beyond this many are draining. */
    private int mostServing;

    /** The needs for which the backend has offered executors that would come. */
    private final Set<Needs> promised = new HashSet<>();

    /** The executors that the driver has asked for and not stopped, and when those were last as many as they may be. */
    private final Set<String> requested = new HashSet<>();

    private long lastFullAt = -World.SECONDS;

    /** When the driver last asked for an executor, or was done with one. */
    private long lastTryAt;

    Errors(Settings settings, List<Program> programs) {
        this.settings = settings;
        this.elastic = settings.get(StandardSettings.EXECUTORS) < settings.get(StandardSettings.MAX_EXECUTORS);
        this.programs = programs;
        this.mostServing =
                Math.max(settings.get(StandardSettings.EXECUTORS), settings.get(StandardSettings.MAX_EXECUTORS));
    }

    void resized(int most) {
        mostServing = most;
        elastic = true;
        resized = true;
    }

    void succeeded(Submission job) {
        if (job.spec().isSealing()) {
            sealed.addAll(job.lineage());
        }
    }

    void promised(Needs needs) {
        promised.add(needs);
    }

    void requested(String executorId, long nanos) {
        lastTryAt = nanos;
        requested.add(executorId);
    }

    void stopped(String executorId, long nanos) {
        lastFullAt = isFull() ? nanos : lastFullAt;
        lastTryAt = nanos;
        requested.remove(executorId);
    }

    private boolean isFull() {
        return requested.size() >= settings.get(StandardSettings.MAX_EXECUTORS);
    }

    Fate fateOf(String executorId) {
        return fates.computeIfAbsent(executorId, absent -> new Fate());
    }

    TaskRecord recordOf(Task task) {
        return records.computeIfAbsent(task, absent -> new TaskRecord());
    }

    /** How many executors the job's tasks could outlast, if each loss were charged to just one of them. */
    long mostLosses(Submission job) {
        long budgets = (long) tries(job)
                + settings.get(SchedulerSettings.PREEMPTIONS)
                + settings.get(SchedulerSettings.RECOMPUTATIONS);
        return budgets * job.lineage().stream().mapToLong(Stage::partitions).sum();
    }

    int tries(Submission job) {
        return requireNonNullElse(job.spec().retries().tries(), settings.get(SchedulerSettings.TASK_FAILURES));
    }

    /**
     * The moment of a job's failure.
     *
     * @param serving the executors that were registered and had no notice, less what their residents held
     * @param jobs those that had not ended before this turn, since any of them may own a stage and its budgets
     * @param idle whether no executor held an attempt or a resident
     */
    record Moment(int turn, long nanos, List<ExecutorInfo> serving, Collection<Submission> jobs, boolean idle) {}

    boolean isJustified(Submission job, JobFailure failure, Moment now) {
        String reason = failure.reason();
        Matcher blamed = BLAMED.matcher(reason);
        if (blamed.lookingAt()) {
            Task task = new Task(Integer.parseInt(blamed.group(2)), Integer.parseInt(blamed.group(1)));
            if (reason.contains(BROKEN_SEAL)) {
                Program program = programs.get(task.program());
                return !program.deterministic()
                        && sealed.contains(program.stage())
                        && reads(job, program.stage(), task.partition());
            }
            return hasSpentBudget(job, task, blamed.group(3), failure, now);
        }
        if (reason.contains("deadline")) {
            Duration deadline = job.spec().deadline();
            return deadline != null && now.nanos - job.nanos() >= deadline.toNanos();
        }
        String pin = job.spec().last().needs().executorId();
        if (pin != null && reason.contains("can run only on executor " + pin + ", which left")) {
            return fateOf(pin).hadLeftBefore(now.turn + 1);
        }
        boolean timedOut = reason.contains("placement.timeout");
        Stream<Stage> unfit = job.lineage().stream().filter(stage -> !fits(stage, now.serving));
        Matcher starts = FAILED_STARTS.matcher(reason);
        boolean budgetIsSpent =
                starts.find() && Integer.parseInt(starts.group(1)) >= settings.get(SchedulerSettings.START_FAILURES);
        if (reason.contains(OUTAGE) && (budgetIsSpent || !reason.contains("executors.max"))) {
            // The driver must have tried for this job, and not only for earlier ones.
            return lastTryAt >= job.nanos() && (!timedOut || unfit.findAny().isPresent());
        }
        return timedOut
                && unfit.anyMatch(stage ->
                        (isDemanding(stage.needs()) || reason.contains(OUTAGE) || reason.contains("actors such as"))
                                && !isOwed(stage, reason, now));
    }

    /** The verb is the word that follows the task in the error, and tells which budget that is about. */
    private boolean hasSpentBudget(Submission job, Task task, String verb, JobFailure failure, Moment now) {
        Stage stage = programs.get(task.program()).stage();
        if (!reads(job, stage, task.partition())) {
            return false;
        }
        int since = now.jobs.stream()
                .filter(owner -> owner.lineage().contains(stage))
                .mapToInt(Submission::turn)
                .min()
                .orElseThrow();
        TaskRecord record = recordOf(task);
        return switch (verb) {
            case "failed" ->
                record.failuresSince(since) >= tries(job)
                        && failure.timedOut() == failure.reason().contains("attemptTimeout")
                        && (!failure.timedOut() || job.spec().retries().attemptTimeout() != null);
            case "was" ->
                record.blocksSince(since, holder -> holder.mayCostRecomputations(now.turn))
                        > settings.get(SchedulerSettings.RECOMPUTATIONS);
            case "had" ->
                record.lostAttemptsSince(since) + record.blocksSince(since, holder -> mayBeExcused(holder, now.turn))
                        >= settings.get(SchedulerSettings.PREEMPTIONS);
            default -> false;
        };
    }

    /** A job that takes the first partitions of its last stage has no use for the others, unless they are a gang. */
    private static boolean reads(Submission job, Stage stage, int partition) {
        return stage == job.spec().last()
                ? partition < job.spec().partitions() || stage.needs().gang()
                : job.lineage().contains(stage);
    }

    /** Whether the executor has left, and the driver may rightly take that for its host's doing or a suspect's. */
    private boolean mayBeExcused(Fate executor, int turn) {

        return executor.hadLeftBefore(turn + 1)
                && (elastic
                        || executor.has(Fate.Harm.TAKEN_AWAY)
                        || executor.has(Fate.Harm.GIVEN_NOTICE)
                        || executor.lostTasks().stream()
                                .anyMatch(task -> recordOf(task).losses().size() >= 2));
    }

    /**
     * Whether the driver must get executors for the stage. It must if they were offered, unless the error says rightly that
     * the bounds are too narrow for a gang, or that busy executors hold the places.
     */
    private boolean isOwed(Stage stage, String reason, Moment now) {
        if (!promised.contains(stage.needs()) || resized) {
            return false;
        }
        int places = settings.get(StandardSettings.MAX_EXECUTORS) - settings.get(StandardSettings.EXECUTORS);
        boolean tooLarge = stage.needs().gang() && stage.partitions() > places;
        boolean full = isFull() || now.nanos - lastFullAt < World.SECONDS;
        return !(reason.contains("executors.max") && (tooLarge || (full && !now.idle)));
    }

    /** Any other stage fits every executor, and the driver must wait for one. */
    private static boolean isDemanding(Needs needs) {
        return needs.cores() > 1 || needs.gang() || !needs.labels().isEmpty();
    }

    /** Whether these executors, if idle, could start a task of the stage, or all of a gang, whichever of them drain. */
    private boolean fits(Stage stage, List<ExecutorInfo> executors) {
        Needs needs = stage.needs();
        List<Integer> counts = new ArrayList<>();
        for (ExecutorInfo executor : executors) {
            int count = 0;
            if (executor.labels().entrySet().containsAll(needs.labels().entrySet())) {
                count = needs.cores() == 0 ? Integer.MAX_VALUE : executor.cores() / needs.cores();
                for (Map.Entry<String, Integer> need : needs.resources().entrySet()) {
                    List<String> addresses = executor.resources().getOrDefault(need.getKey(), List.of());
                    count = Math.min(count, addresses.size() / need.getValue());
                }
            }
            counts.add(count);
        }
        long room = counts.stream()
                .sorted()
                .limit(mostServing)
                .mapToLong(count -> count)
                .sum();
        return room >= (needs.gang() ? stage.partitions() : Math.min(1, stage.partitions()));
    }
}
