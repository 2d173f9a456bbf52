package io.dispatchery.console.model;

import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Hears an application's events and answers questions about it. Thread-safe. Times are microseconds since 1970. */
@SuppressWarnings("EnumOrdinal") // Arrays by ordinal keep the work for each attempt small.
public final class Model {
    private static final int STAGES_LISTED = 300;
    private static final int STACKS_LISTED = 10;
    private static final int ATTEMPTS_DRAWN = 3_000;
    private static final int ATTEMPTS_TRACED = 250_000;

    private final Application application = new Application();
    private final boolean live;

    /** Where an executor says that its log is. */
    public record LogLocation(String host, String log) {}

    /** The clock of a live model runs between events; that of a replayed one stops at the last. */
    public Model(boolean live) {
        this.live = live;
    }

    public synchronized void add(Event event) {
        application.add(event);
    }

    public synchronized Json application() {
        Json jobs = new Json()
                .put(
                        "ACTIVE",
                        application.jobs.values().stream()
                                .filter(JobState::active)
                                .count());
        for (JobStatus status : JobStatus.values()) {
            jobs.put(status.name(), application.endedJobs[status.ordinal()]);
        }
        Json attempts = new Json();
        for (AttemptStatus status : AttemptStatus.values()) {
            attempts.put(status.name(), application.endedAttempts[status.ordinal()]);
        }
        Map<Long, String> functionNames = new TreeMap<>();
        application.functions.all().forEach(function -> functionNames.put(function.stage.id(), function.name()));
        return new Json()
                .put("application", application.id)
                .put("name", application.name)
                .put("status", application.ended ? "ENDED" : live ? "LIVE" : "CUT_OFF")
                .put("live", live)
                .put("heartbeatInterval", application.heartbeatInterval())
                .put("start", application.latest == 0 ? now() : application.start)
                .put("now", now())
                .put("jobs", jobs)
                .put("attempts", attempts)
                .put("functionNames", functionNames)
                .put("lostEvents", application.lostEvents)
                .put("forgottenJobs", application.jobs.forgotten())
                .put("forgottenStages", application.stages.forgotten());
    }

    public synchronized Json jobs(JobQuery query) {
        return query.answer(application, now());
    }

    /** The jobs that most deserve a look. */
    public synchronized Json highlights() {
        return new Json().put("highlights", Highlights.of(application, new Running(application, now())));
    }

    /** The functions of task graphs, each as the stage of all its calls. */
    public synchronized Json functions() {
        Running running = new Running(application, now());
        List<Json> functions = application.functions.all().stream()
                .map(function -> json(Objects.requireNonNull(application.stage(function.stage.id())), running, 1))
                .toList();
        return new Json().put("functions", functions);
    }

    public synchronized Optional<Json> job(long id) {
        return Optional.ofNullable(application.jobs.get(id)).map(job -> {
            long now = now();
            Running running = new Running(application, now);
            Map<String, Long> lost = stagesOf(job).stream()
                    .filter(stage -> stage.active() || stage.end >= job.start)
                    .flatMap(stage -> stage.activities().stream())
                    .collect(Collectors.toMap(activity -> activity.executor, Activity::lost, Long::sum));
            List<Json> departures = application.executors.values().stream()
                    .filter(executor ->
                            !executor.active() && executor.removed >= job.start && executor.removed <= job.end(now))
                    .map(executor -> executor.summary().put("lost", lost.getOrDefault(executor.id, 0L)))
                    .toList();
            List<Json> stages = listed(stagesOf(job)).stream()
                    .map(stage -> json(stage, running, 1))
                    .toList();
            return job.json().put("stages", stages).put("departures", departures);
        });
    }

    public synchronized Optional<Json> stage(long id) {
        return Optional.ofNullable(application.stage(id)).map(stage -> {
            Running running = new Running(application, now());
            List<Attempt> attempts = new ArrayList<>(stage.sample.all());
            attempts.addAll(running.of(stage));
            attempts.sort(Comparator.comparingLong(attempt -> attempt.id));
            Profile profile = application.diagnostics.profile(stage);
            return json(stage, running, STACKS_LISTED)
                    .put("profile", profile == null ? null : profile.frames())
                    .put(
                            "executors",
                            stage.activities().stream().map(Activity::json).toList())
                    .put("attempts", attempts.stream().map(stage::json).toList());
        });
    }

    /** The latest lines that tasks printed. */
    public synchronized Json output(Scope scope, LineFilter filter) {
        return application.diagnostics.output(scope, filter);
    }

    /** What attempts threw, grouped by stack trace. */
    public synchronized Json errors(Scope scope) {
        return application.diagnostics.errors(scope);
    }

    /** The timeline of one job or of all, by default from start to end. */
    public synchronized Optional<Json> timeline(OptionalLong jobId, OptionalLong from, OptionalLong to) {
        long now = now();
        Collection<StageState> stages = application.allStages();
        BusySpans forgotten = application.forgottenWork;
        long start = application.latest == 0 ? now : application.start;
        long end = now;
        if (jobId.isPresent()) {
            JobState job = application.jobs.get(jobId.getAsLong());
            if (job == null) {
                return Optional.empty();
            }
            stages = stagesOf(job);
            forgotten = new BusySpans();
            start = job.start;
            end = job.end(now);
        }
        Running running = new Running(application, now);
        return Optional.of(new Timeline(stages, forgotten, running, from.orElse(start), to.orElse(end), ATTEMPTS_DRAWN)
                .json(application));
    }

    public synchronized Json executors() {
        Running running = new Running(application, now());
        return new Json()
                .put(
                        "executors",
                        application.executors.values().stream()
                                .sorted(Comparator.comparingLong(executor -> executor.added))
                                .map(executor -> executor.json().put("busySlots", running.on(executor)))
                                .toList());
    }

    public synchronized Optional<LogLocation> logOf(String executorId) {
        return Optional.ofNullable(application.executor(executorId))
                .map(executor -> new LogLocation(executor.host, executor.log));
    }

    public synchronized Json settings() {
        return new Json().put("settings", new TreeMap<>(application.settings));
    }

    /** The trace that this returns can be written only once. */
    public synchronized Json trace() {
        long now = now();
        Timeline timeline = new Timeline(
                application.allStages(),
                application.forgottenWork,
                new Running(application, now),
                application.start,
                now,
                ATTEMPTS_TRACED);
        return Trace.of(timeline, application);
    }

    private long now() {
        return live && !application.ended
                ? Math.max(application.latest, Application.micros(Instant.now()))
                : application.latest;
    }

    private List<StageState> stagesOf(JobState job) {
        return job.stageIds().stream()
                .map(application.stages::get)
                .filter(Objects::nonNull)
                .toList();
    }

    /** A very long job lists only the stages that lead up to where it has got to. */
    private static List<StageState> listed(List<StageState> stages) {
        int end = stages.size();
        while (end > STAGES_LISTED && stages.get(end - 1).status == StageState.Status.PENDING) {
            end--;
        }
        return stages.subList(Math.max(0, end - STAGES_LISTED), end);
    }

    private Json json(StageState stage, Running running, int stacks) {
        List<Attempt> attempts = running.of(stage);
        Profile profile = application.diagnostics.profile(stage);
        FunctionState function = application.functions.get(stage.id);
        Json view = stage.json(now())
                .put("stacks", application.diagnostics.stacks(stage, attempts, stacks))
                .put("hot", profile == null ? null : profile.hotMethod())
                .put("running", attempts.size())
                .put("longestRunning", attempts.isEmpty() ? null : stage.json(attempts.get(0)));
        return function == null ? view : function.addTo(view, attempts.size());
    }
}
