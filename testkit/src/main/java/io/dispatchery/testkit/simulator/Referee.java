package io.dispatchery.testkit.simulator;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Event.AttemptEnded;
import io.dispatchery.api.event.Event.AttemptLaunched;
import io.dispatchery.api.event.Event.ExecutorRemoved;
import io.dispatchery.api.event.Event.JobEnded;
import io.dispatchery.api.event.Event.StageStarted;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.scheduler.environment.JobObserver;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Judges from outside: the events must make sense, and each job must end with a right answer or a justified error. */
final class Referee {
    final Answers answers = new Answers();
    final Stops stops = new Stops();
    final Errors errors;
    final AttemptLog attempts;
    final ResidentLog residents = new ResidentLog();

    private final World world;
    private final List<Program> programs;
    private final Supplier<List<ExecutorInfo>> registered;
    private final BooleanSupplier hasResidents;
    private final Map<Long, Submission> jobs = new HashMap<>();
    private final Set<Long> unfinished = new TreeSet<>();
    private final Set<Long> cancelled = new HashSet<>();

    /** The jobs that had not ended before this turn. */
    private final Map<Long, Submission> current = new HashMap<>();

    /** An error is judged when its job's end is published, after the events that justify it. */
    private final Map<Long, Runnable> verdicts = new HashMap<>();

    private final Map<Long, List<String>> gangs = new HashMap<>();

    private long mostLosses;
    private int running;
    private int turn;
    private long fingerprint;
    int succeeded;
    int failed;

    Referee(
            World world,
            Scenario scenario,
            List<Program> programs,
            Supplier<List<ExecutorInfo>> registered,
            BooleanSupplier hasResidents) {
        this.hasResidents = hasResidents;
        this.world = world;
        this.programs = programs;
        this.registered = registered;
        this.errors = new Errors(scenario.settings(), programs);
        this.attempts = new AttemptLog(world, errors, id -> requireNonNull(jobs.get(id)), current.values());
    }

    static void check(boolean condition, String violation) {
        if (!condition) {
            throw new AssertionError(violation);
        }
    }

    /** How many batches of events the driver has published. What happens now is in the next batch. */
    int turn() {
        return turn;
    }

    void harmed(String executorId, Fate.Harm harm) {
        errors.fateOf(executorId).add(harm);
    }

    void resized(int most) {
        errors.resized(most);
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

    void hear(List<Event> events) {
        Map<Long, Integer> launched = new HashMap<>();
        List<Long> ended = new ArrayList<>();
        for (Event event : events) {
            // An executor's removal is published after the ends of the jobs that it caused.
            if (event instanceof ExecutorRemoved removed) {
                removed(removed);
            }
        }
        for (Event event : events) {
            if (event instanceof StageStarted started) {
                Program program = programs.get(Integer.parseInt(started.stage().name()));
                attempts.stageStarted(started.stage().id(), program);
                answers.started(program.stage(), started.stage().id());
            } else if (event instanceof AttemptLaunched launch) {
                running++;
                attempts.launched(launch.attempt());
                launched.merge(launch.attempt().stageId(), 1, Integer::sum);
            } else if (event instanceof AttemptEnded end) {
                running--;
                attempts.ended(end, turn);
                Program program = attempts.programOf(end.attempt().stageId());
                if (end.status() == AttemptStatus.SUCCEEDED && program.stage().isResident()) {
                    residents.won(program, end.attempt());
                }
                fingerprint = 31 * fingerprint
                        + Objects.hash(end.attempt().executorId(), end.status().name(), world.now());
            } else if (event instanceof JobEnded end) {
                ended.add(end.jobId());
                Objects.requireNonNullElse(verdicts.remove(end.jobId()), () -> {})
                        .run();
            }
        }
        for (Map.Entry<Long, Integer> launches : launched.entrySet()) {
            Stage stage = attempts.programOf(launches.getKey()).stage();
            check(!stage.needs().gang() || launches.getValue() == stage.partitions(), "part of a gang started alone");
        }
        check(attempts.losses() <= mostLosses, "more executors were lost than all budgets together allow");
        check(verdicts.isEmpty(), "a job failed, and listeners were not told");
        ended.forEach(current::remove);
        turn++;
    }

    private void removed(ExecutorRemoved removed) {
        Fate fate = errors.fateOf(removed.executorId());
        fate.left(turn);
        check(
                fate.mayFallSilent() || !removed.reason().contains("it was silent"),
                "a healthy executor was found silent");
        if (removed.reason().contains("ignored its kill")) {
            fate.add(Fate.Harm.TAKEN_AWAY);
        }
    }

    boolean hasJudgedAll() {
        return verdicts.isEmpty() && stops.count() == jobs.size();
    }

    /** A member has been told of its launch, and of the executor of each member. */
    void memberStarted(long launchId, List<String> hosts) {
        check(gangs.computeIfAbsent(launchId, first -> hosts).equals(hosts), "the members of a gang disagree");
    }

    /** The host is given each answer that is right. */
    JobObserver submitted(long id, JobSpec spec, Consumer<JobResult> host) {
        Submission job = Submission.of(spec, turn, world.now());
        jobs.put(id, job);
        current.put(id, job);
        unfinished.add(id);
        mostLosses += errors.mostLosses(job);
        return new JobObserver() {
            @Override
            public void succeeded(JobResult result) {
                end();
                answers.check(spec, result);
                errors.succeeded(job);
                succeeded++;
                host.accept(result);
            }

            @Override
            public void failed(JobFailure failure) {
                end();
                List<ExecutorInfo> serving = registered.get().stream()
                        .filter(executor -> !errors.fateOf(executor.id()).has(Fate.Harm.GIVEN_NOTICE))
                        .toList();
                Errors.Moment now = new Errors.Moment(
                        turn, world.now(), serving, current.values(), running == 0 && !hasResidents.getAsBoolean());
                verdicts.put(
                        id,
                        () -> check(
                                errors.isJustified(job, failure, now),
                                "job " + id + " failed for no good reason: " + failure.reason()));
                failed++;
            }

            @Override
            public void cancelled() {
                end();
                check(cancelled.contains(id), "a job was cancelled unasked");
            }

            @Override
            public void started() {
                stops.started(id);
            }

            @Override
            public void stopped() {
                check(!unfinished.contains(id), "a job stopped before its end");
                stops.stopped(id, registered);
            }

            private void end() {
                check(unfinished.remove(id), "a job ended twice");
            }
        };
    }
}
