package io.dispatchery.console.model;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.api.event.StageInfo;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Folds the jobs of a task graph by the name of their function. A function becomes one stage of no job, and each call one
 * partition of it, with the number of the job that ran it.
 */
public final class Functions {
    /** The job of a function's attempts and lines. */
    public static final long NO_JOB = OutputLine.NONE;

    private static final String VALUE_KIND = "value";
    private static final String ACTOR_KIND = "actor";
    private static final int MOST_NAMES = 100;
    private static final String OTHERS = "(other functions)";

    /** Twice as many as a driver admits of its own. Only the subtasks of many parents can be more. */
    private static final int MOST_UNFINISHED = 200_000;

    private final Map<String, FunctionState> byName = new LinkedHashMap<>();
    private final Map<Long, FunctionState> byId = new HashMap<>();
    private final Map<Long, FunctionState> byJob = new HashMap<>();
    private final Set<Long> launchedJobs = new HashSet<>();
    private final CallStages stages = new CallStages();

    public Functions() {}

    /** The functions come in the order of their first calls. */
    public Collection<FunctionState> all() {
        return byName.values();
    }

    /** Whether every call has ended. */
    public boolean idle() {
        return byJob.isEmpty();
    }

    /** Returns the event in terms of functions, or null if it is only counted here. One about no call stays as it is. */
    public @Nullable Event fold(Event event) {
        if (event instanceof Event.JobStarted job) {
            return jobStarted(job);
        } else if (event instanceof Event.StageStarted started && isCall(started.stage())) {
            stages.hold(started.stage().id(), functionOf(started.stage(), started.time()), 1);
            return null;
        } else if (byName.isEmpty()) {
            return event;
        } else if (event instanceof Event.StageEnded ended) {
            return hold(ended.stageId(), -1) == null ? event : null;
        } else if (event instanceof Event.JobEnded job) {
            return jobEnded(job);
        } else if (event instanceof Event.JobWaiting job && byJob.containsKey(job.jobId())) {
            byJob.get(job.jobId()).jobWaits(job.reason());
            return null;
        }
        return foldAttempts(event);
    }

    /** The function whose own stage has this id. */
    @Nullable
    FunctionState get(long id) {
        return byId.isEmpty() ? null : byId.get(id);
    }

    private Event foldAttempts(Event event) {
        Instant time = event.time();
        if (event instanceof Event.AttemptLaunched one) {
            return new Event.AttemptLaunched(time, counted(one.attempt(), 1));
        } else if (event instanceof Event.AttemptEnded one) {
            return new Event.AttemptEnded(time, counted(one.attempt(), -1), one.status(), one.reason(), one.metrics());
        } else if (event instanceof Event.RangeLaunched range) {
            return new Event.RangeLaunched(time, counted(range.first(), range.count()), range.count());
        } else if (event instanceof Event.RangeEnded range) {
            AttemptInfo first = counted(range.first(), -range.count());
            return new Event.RangeEnded(time, first, range.count(), range.status(), range.reason(), range.sums());
        } else if (event instanceof Event.AttemptThrew threw) {
            return new Event.AttemptThrew(time, folded(threw.attempt()), threw.stackTrace(), threw.lastLines());
        } else if (event instanceof Event.AttemptStack stack) {
            return new Event.AttemptStack(
                    time, folded(stack.attempt()), stack.runNanos(), stack.state(), stack.frames());
        } else if (event instanceof Event.StageSampled sampled) {
            FunctionState function = stages.functionOf(sampled.stageId());
            return function == null ? event : new Event.StageSampled(time, function.stage.id(), sampled.stacks());
        } else if (event instanceof Event.OutputPrinted printed) {
            List<OutputLine> lines = printed.lines().stream().map(this::folded).toList();
            return new Event.OutputPrinted(time, printed.executorId(), lines, printed.omitted());
        }
        return event;
    }

    private @Nullable Event jobStarted(Event.JobStarted job) {
        List<StageInfo> all = job.stages();
        if (!all.isEmpty() && isCall(all.get(all.size() - 1))) {
            FunctionState function = functionOf(all.get(all.size() - 1), job.time());
            if (byJob.size() < MOST_UNFINISHED && byJob.putIfAbsent(job.jobId(), function) == null) {
                function.jobStarted();
            }
            return null;
        } else if (byName.isEmpty()) {
            return job;
        }
        List<StageInfo> own = all.stream().filter(stage -> !isCall(stage)).toList();
        return new Event.JobStarted(job.time(), job.jobId(), job.name(), own, job.properties());
    }

    private @Nullable Event jobEnded(Event.JobEnded job) {
        FunctionState function = byJob.remove(job.jobId());
        if (function == null) {
            return job;
        }
        function.jobLeft();
        // A job that succeeds without a first attempt has only read the value of an earlier call.
        if (launchedJobs.remove(job.jobId()) || job.status() != JobStatus.SUCCEEDED) {
            function.callEnded(job);
        }
        return null;
    }

    private AttemptInfo counted(AttemptInfo attempt, int change) {
        FunctionState function = hold(attempt.stageId(), change);
        if (function == null) {
            return attempt;
        }
        function.addAttempts(change);
        if (attempt.purpose() == AttemptInfo.Purpose.FIRST && function.equals(byJob.get(attempt.jobId()))) {
            launchedJobs.add(attempt.jobId());
        }
        return folded(attempt);
    }

    private @Nullable FunctionState hold(long stage, int change) {
        FunctionState function = stages.functionOf(stage);
        if (function != null) {
            stages.hold(stage, function, change);
        }
        return function;
    }

    private AttemptInfo folded(AttemptInfo attempt) {
        FunctionState function = stages.functionOf(attempt.stageId());
        return function == null
                ? attempt
                : new AttemptInfo(
                        attempt.id(),
                        NO_JOB,
                        function.stage.id(),
                        call(attempt.jobId()),
                        attempt.number(),
                        attempt.executorId(),
                        attempt.purpose());
    }

    private OutputLine folded(OutputLine line) {
        FunctionState function = stages.functionOf(line.stageId());
        return function == null
                ? line
                : new OutputLine(
                        line.executorId(),
                        NO_JOB,
                        function.stage.id(),
                        call(line.jobId()),
                        line.attemptId(),
                        line.text());
    }

    private FunctionState functionOf(StageInfo stage, Instant time) {
        boolean copies = stage.kind().equals(VALUE_KIND) && stage.cores() == 0;
        String name = Text.name(copies ? "(" + stage.name() + ")" : stage.name());
        boolean named = byName.size() < MOST_NAMES || byName.containsKey(name);
        String key = named ? name : OTHERS;
        FunctionState function = byName.get(key);
        if (function == null) {
            function = new FunctionState(key, stage, time, named && copies);
            byName.put(key, function);
            byId.put(stage.id(), function);
        }
        return function;
    }

    private static boolean isCall(StageInfo stage) {
        return stage.kind().equals(VALUE_KIND) || stage.kind().equals(ACTOR_KIND);
    }

    private static int call(long job) {
        return (int) (job & Integer.MAX_VALUE);
    }
}
