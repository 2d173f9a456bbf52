package io.dispatchery.console.model;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The state that events build. It takes them in any order and with any missing, since a log may come from anywhere. */
@SuppressWarnings("EnumOrdinal") // Arrays by ordinal keep the work for each attempt small.
final class Application {
    private static final int MOST_SETTINGS = 1_000;
    private static final int STAGE_SAMPLE = 2_000;
    private static final int FUNCTION_SAMPLE = 500;
    private static final Setting<Duration> HEARTBEAT =
            Setting.duration("heartbeat.interval", "1s", "How often an executor reports.");

    final Recent<JobState> jobs = new Recent<>(12 << 20);
    final BusySpans forgottenWork = new BusySpans();
    final Recent<StageState> stages = new Recent<>(48 << 20, forgottenWork::add);
    final Functions functions = new Functions();
    final Recent<ExecutorState> executors = new Recent<>(12 << 20);
    final Diagnostics diagnostics = new Diagnostics(this::executor);
    final long[] endedJobs = new long[JobStatus.values().length];
    final long[] endedAttempts = new long[AttemptStatus.values().length];
    String id = "";
    String name = "";
    Map<String, String> settings = Map.of();
    long start;
    long latest;
    long lostEvents;
    boolean ended;

    /** One stage for each function. They have a budget of their own, so that a graph pushes out no job's stages. */
    private final Recent<StageState> functionStages = new Recent<>(16 << 20, forgottenWork::add);

    private long lostAtLastSweep;

    static long micros(Instant time) {
        return ChronoUnit.MICROS.between(Instant.EPOCH, time);
    }

    void add(Event heard) {
        long time = micros(heard.time());
        start = latest == 0 ? time : start;
        latest = Math.max(latest, time);
        Event event = functions.fold(heard);
        if (event instanceof Event.AttemptLaunched launched) {
            attemptsLaunched(time, launched.attempt(), 1);
        } else if (event instanceof Event.AttemptEnded one) {
            attemptsEnded(
                    time,
                    new Event.RangeEnded(one.time(), one.attempt(), 1, one.status(), one.reason(), one.metrics()));
        } else if (event instanceof Event.RangeLaunched range) {
            attemptsLaunched(time, range.first(), range.count());
        } else if (event instanceof Event.RangeEnded range) {
            attemptsEnded(time, range);
        } else if (event != null) {
            addRare(time, event);
        }
    }

    /** That of a job or of a function. */
    @Nullable
    StageState stage(long stageId) {
        FunctionState function = functions.get(stageId);
        if (function == null) {
            return stages.get(stageId);
        }
        StageState stage = functionStages.get(stageId);
        return stage == null ? new StageState(function.stage, FUNCTION_SAMPLE) : stage;
    }

    /** Returns the stages of jobs, and those that stand for functions. */
    List<StageState> allStages() {
        List<StageState> all = new ArrayList<>(stages.values());
        all.addAll(functionStages.values());
        return all;
    }

    /** How often executors report, in microseconds. */
    long heartbeatInterval() {
        Duration interval;
        try {
            interval = Settings.of(settings).get(HEARTBEAT);
        } catch (DispatcheryException e) {
            // A log may come from anywhere, and one bad setting must not hide the rest of it.
            interval = HEARTBEAT.parse(HEARTBEAT.defaultText());
        }
        return TimeUnit.MICROSECONDS.convert(interval);
    }

    /** Drops the attempts that seem to run only because their ends were lost. */
    void sweep() {
        if (lostEvents != lostAtLastSweep) {
            lostAtLastSweep = lostEvents;
            allStages().stream().filter(stage -> !stage.active()).forEach(StageState::forgetLaunches);
        }
    }

    private void addRare(long time, Event event) {
        if (event instanceof Event.JobStarted started) {
            jobStarted(time, started);
        } else if (event instanceof Event.JobWaiting waiting) {
            jobWaiting(waiting);
        } else if (event instanceof Event.JobEnded job) {
            jobEnded(time, job);
        } else if (event instanceof Event.StageStarted started) {
            stageStarted(time, started);
        } else if (event instanceof Event.StageEnded stage) {
            stageEnded(time, stage);
        } else if (event instanceof Event.ExecutorAdded added) {
            executorAdded(new ExecutorState(time, added.executor()));
        } else if (event instanceof Event.ExecutorReported report) {
            executorReported(time, report);
        } else if (event instanceof Event.ExecutorRemoved removed) {
            executorRemoved(time, removed);
        } else if (event instanceof Event.ApplicationStarted started) {
            id = Text.name(started.applicationId());
            name = Text.name(started.name());
            settings = Text.pairs(started.settings(), MOST_SETTINGS);
        } else if (event instanceof Event.ApplicationEnded) {
            ended = true;
        } else if (event instanceof Event.EventsLost lost) {
            lostEvents += lost.count();
        } else {
            diagnostics.add(time, event);
        }
    }

    private void attemptsLaunched(long time, AttemptInfo first, int count) {
        JobState job = jobs.get(first.jobId());
        if (job != null) {
            job.waiting = "";
        }
        StageState stage = stage(first.stageId());
        if (stage != null) {
            ExecutorState executor = executor(first.executorId());
            stage.launched(new Launch(first, time, executor != null && executor.cold()), count);
            attemptsChanged(time, stage);
        }
    }

    private void attemptsEnded(long time, Event.RangeEnded event) {
        endedAttempts[event.status().ordinal()] += event.count();
        long[] metrics = event.sums().toArray();
        StageState stage = stage(event.first().stageId());
        if (stage != null) {
            stage.attemptsEnded(time, event, metrics);
            attemptsChanged(time, stage);
        }
        ExecutorState executor = executor(event.first().executorId());
        if (executor != null) {
            executor.attemptsEnded(event.count(), event.status(), metrics);
        }
        JobState job =
                event.status() == AttemptStatus.FAILED ? jobs.get(event.first().jobId()) : null;
        if (job != null) {
            job.failedAttempts += event.count();
        }
    }

    /** The stage of a function runs for as long as it has attempts. */
    private void attemptsChanged(long time, StageState stage) {
        FunctionState function = functions.get(stage.id);
        if (function == null) {
            stages.changed(stage);
            return;
        }
        if (function.hasAttempts()) {
            stage.started(time, 0);
        } else {
            stage.ended(time, true);
        }
        functionStages.put(stage.id, stage);
    }

    private void jobStarted(long time, Event.JobStarted event) {
        JobState job = new JobState(event.jobId(), event.name(), time);
        for (StageInfo info : event.stages()) {
            job.add(renew(info, job.id));
        }
        jobs.put(job.id, job);
    }

    private void jobWaiting(Event.JobWaiting event) {
        JobState job = jobs.get(event.jobId());
        if (job != null && job.active()) {
            job.waiting = Text.reason(event.reason());
            jobs.changed(job);
        }
    }

    private void jobEnded(long time, Event.JobEnded event) {
        endedJobs[event.status().ordinal()]++;
        JobState job = jobs.get(event.jobId());
        if (job == null) {
            job = new JobState(event.jobId(), "", time);
        }
        job.ended(time, event);
        jobs.put(job.id, job);
    }

    private void stageStarted(long time, Event.StageStarted event) {
        StageState stage = renew(event.stage(), event.jobId());
        stage.job = event.jobId();
        stage.started(time, event.partitionsToRun());
        JobState job = jobs.get(event.jobId());
        if (job != null) {
            job.add(stage);
            jobs.changed(job);
        }
    }

    private void stageEnded(long time, Event.StageEnded event) {
        StageState stage = stages.get(event.stageId());
        if (stage != null) {
            stage.ended(time, event.complete());
            if (lostEvents > 0) {
                stage.forgetLaunches();
            }
            stages.changed(stage);
        }
    }

    private StageState renew(StageInfo info, long job) {
        StageState stage = stages.get(info.id());
        if (stage == null) {
            stage = new StageState(info, STAGE_SAMPLE);
            stage.job = job;
        }
        stages.put(stage.id, stage);
        return stage;
    }

    private void executorAdded(ExecutorState executor) {
        ExecutorState earlier = executors.get(executor.id);
        if (earlier != null) {
            // An earlier incarnation stays listed, with its reason, under a key that nothing asks for.
            executors.remove(executor.id);
            executors.put(new Object(), earlier);
        }
        executors.put(executor.id, executor);
    }

    private void executorReported(long time, Event.ExecutorReported event) {
        ExecutorState executor = executor(event.executorId());
        if (executor != null) {
            executor.reported(time, event);
            executors.changed(executor);
        }
    }

    private void executorRemoved(long time, Event.ExecutorRemoved event) {
        ExecutorState executor = executor(event.executorId());
        if (executor == null) {
            executor = ExecutorState.unregistered(time, event.executorId());
        }
        executor.removed(time, event.reason());
        executors.put(executor.id, executor);
    }

    @Nullable
    ExecutorState executor(String executorId) {
        return executors.get(Text.name(executorId));
    }
}
