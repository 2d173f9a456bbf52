package io.dispatchery.testkit.simulator;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Event.AttemptEnded;
import io.dispatchery.api.event.Event.AttemptLaunched;
import io.dispatchery.api.event.Event.ExecutorRemoved;
import io.dispatchery.api.event.Event.StageStarted;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.scheduler.environment.JobObserver;
import io.dispatchery.core.settings.SchedulerSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Judges from outside: the events must make sense, and each job must end with a right answer or a justified error. */
final class Referee {
    private final World world;
    private final Settings settings;
    private final List<Program> programs;
    private final Supplier<List<ExecutorInfo>> registered;
    private final Answers answers = new Answers();
    private final Set<Long> unfinished = new TreeSet<>();
    private final Set<Long> cancelled = new HashSet<>();
    private final Set<String> takenAway = new HashSet<>();
    private final Set<String> givenNotice = new HashSet<>();
    private final Map<Long, Program> programOfStage = new HashMap<>();
    private final Map<String, Set<AttemptInfo>> held = new HashMap<>();

    /** For each program and partition, how often it threw or died with its executor to itself. */
    private final Map<List<Integer>, Integer> blame = new HashMap<>();

    private final List<Runnable> verdicts = new ArrayList<>();
    private final Set<List<Integer>> halting = new HashSet<>();
    private int harms;
    private boolean wasIsolated;
    private long fingerprint;
    int succeeded;
    int failed;

    Referee(World world, Scenario scenario, List<Program> programs, Supplier<List<ExecutorInfo>> registered) {
        this.world = world;
        this.settings = scenario.settings();
        this.programs = programs;
        this.registered = registered;
    }

    static void check(boolean condition, String violation) {
        if (!condition) {
            throw new AssertionError(violation);
        }
    }

    void computed(Output output) {
        answers.computed(output);
    }

    /** A fault that may rightly cost an executor its place, or an output one of its recomputations. */
    void harmed() {
        harms++;
    }

    /** A task has killed its executor. Only the first such death is unexplained, since a second makes it a suspect. */
    void halted(Program program, int partition) {
        halting.add(List.of(program.number(), partition));
    }

    void isolated() {
        wasIsolated = true;
    }

    void takenAway(String executorId) {
        takenAway.add(executorId);
    }

    void givenNotice(String executorId) {
        givenNotice.add(executorId);
    }

    void cancelling(long jobId) {
        cancelled.add(jobId);
    }

    Set<Long> unfinished() {
        return unfinished;
    }

    /** Differs if anything was placed or ended otherwise. */
    long fingerprint() {
        return fingerprint;
    }

    void hear(List<Event> turn) {
        Map<Long, Integer> launched = new HashMap<>();
        Map<String, List<AttemptInfo>> lostWith = new HashMap<>();
        for (Event event : turn) {
            if (event instanceof StageStarted started) {
                programOfStage.put(
                        started.stage().id(),
                        programs.get(Integer.parseInt(started.stage().name())));
            } else if (event instanceof AttemptLaunched launch) {
                check(heldBy(launch.attempt()).add(launch.attempt()), "an attempt was launched twice");
                launched.merge(launch.attempt().stageId(), 1, Integer::sum);
            } else if (event instanceof AttemptEnded end) {
                check(heldBy(end.attempt()).remove(end.attempt()), "an attempt ended twice");
                fingerprint = 31 * fingerprint
                        + Objects.hash(end.attempt().executorId(), end.status().name(), world.now());
                if (end.status() == AttemptStatus.FAILED) {
                    blame.merge(taskOf(end.attempt()), 1, Integer::sum);
                } else if (end.status() == AttemptStatus.EXECUTOR_LOST) {
                    lostWith.computeIfAbsent(end.attempt().executorId(), id -> new ArrayList<>())
                            .add(end.attempt());
                }
            } else if (event instanceof ExecutorRemoved removed) {
                check(harms > 0 || !removed.reason().contains("silent"), "a healthy executor was found silent");
            }
        }
        lostWith.forEach(this::blameIfAlone);
        for (Map.Entry<Long, Integer> launches : launched.entrySet()) {
            Stage stage = programOf(launches.getKey()).stage();
            check(!stage.needs().gang() || launches.getValue() == stage.partitions(), "part of a gang started alone");
        }
        verdicts.forEach(Runnable::run);
        verdicts.clear();
    }

    boolean hasJudgedAll() {
        return verdicts.isEmpty();
    }

    private void blameIfAlone(String executorId, List<AttemptInfo> lost) {
        long stageId = lost.get(0).stageId();
        boolean oneGang = programOf(stageId).stage().needs().gang()
                && lost.stream().allMatch(attempt -> attempt.stageId() == stageId);
        // A host's word can be lost in a wait that other faults have drawn out.
        if ((lost.size() == 1 || oneGang) && (harms > 0 || !takenAway.contains(executorId))) {
            lost.forEach(attempt -> blame.merge(taskOf(attempt), 1, Integer::sum));
        }
    }

    private Set<AttemptInfo> heldBy(AttemptInfo attempt) {
        return held.computeIfAbsent(attempt.executorId(), id -> new HashSet<>());
    }

    private Program programOf(long stageId) {
        return requireNonNull(programOfStage.get(stageId), "an attempt came before its stage");
    }

    private List<Integer> taskOf(AttemptInfo attempt) {
        return List.of(programOf(attempt.stageId()).number(), attempt.partition());
    }

    JobObserver submitted(long id, JobSpec job) {
        unfinished.add(id);
        long submittedAt = world.now();
        return new JobObserver() {
            @Override
            public void succeeded(JobResult result) {
                end();
                answers.check(job, result);
                succeeded++;
            }

            @Override
            public void failed(JobFailure failure) {
                end();
                String reason = failure.reason();
                long took = world.now() - submittedAt;
                List<ExecutorInfo> serving = registered.get().stream()
                        .filter(executor -> !givenNotice.contains(executor.id()))
                        .toList();
                // The events that justify it are published at the end of this turn.
                verdicts.add(() ->
                        check(isJustified(job, reason, took, serving), "a job failed for no good reason: " + reason));
                failed++;
            }

            @Override
            public void cancelled() {
                end();
                check(cancelled.contains(id), "a job was cancelled unasked");
            }

            private void end() {
                check(unfinished.remove(id), "a job ended twice");
            }
        };
    }

    private boolean isJustified(JobSpec job, String reason, long took, List<ExecutorInfo> serving) {
        Duration deadline = job.deadline();
        if (reason.contains("deadline")) {
            return deadline != null && took >= deadline.toNanos();
        }
        if (reason.contains("task.recomputations")) {
            return wasIsolated || harms + halting.size() > settings.get(SchedulerSettings.RECOMPUTATIONS);
        }
        Set<Stage> lineage = new HashSet<>();
        addLineage(job.last(), lineage);
        if (reason.contains("placement.timeout")) {
            return lineage.stream().anyMatch(stage -> isDemanding(stage.needs()) && !fits(stage, serving));
        }
        int budget = settings.get(SchedulerSettings.TASK_FAILURES);
        return reason.startsWith("task ")
                && blame.keySet().stream()
                        .anyMatch(task -> blame.getOrDefault(task, 0) >= budget
                                && lineage.contains(programs.get(task.get(0)).stage()));
    }

    /** Any other stage fits every executor, and the driver must wait for one. */
    private static boolean isDemanding(Needs needs) {
        return needs.cores() > 1 || needs.gang() || !needs.labels().isEmpty();
    }

    /** Whether these executors, if idle, could start a task of the stage, or all of a gang. */
    private static boolean fits(Stage stage, List<ExecutorInfo> executors) {
        Needs needs = stage.needs();
        long room = 0;
        for (ExecutorInfo executor : executors) {
            if (executor.labels().entrySet().containsAll(needs.labels().entrySet())) {
                int count = needs.cores() == 0 ? Integer.MAX_VALUE : executor.cores() / needs.cores();
                for (Map.Entry<String, Integer> need : needs.resources().entrySet()) {
                    List<String> addresses = executor.resources().getOrDefault(need.getKey(), List.of());
                    count = Math.min(count, addresses.size() / need.getValue());
                }
                room += count;
            }
        }
        return room >= (needs.gang() ? stage.partitions() : Math.min(1, stage.partitions()));
    }

    private static void addLineage(Stage stage, Set<Stage> lineage) {
        if (lineage.add(stage)) {
            stage.inputs().forEach(input -> addLineage(input.stage(), lineage));
        }
    }
}
