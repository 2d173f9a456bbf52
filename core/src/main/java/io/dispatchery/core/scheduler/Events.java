package io.dispatchery.core.scheduler;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Event.AttemptEnded;
import io.dispatchery.api.event.Event.AttemptLaunched;
import io.dispatchery.api.event.Event.ExecutorAdded;
import io.dispatchery.api.event.Event.ExecutorRemoved;
import io.dispatchery.api.event.Event.ExecutorReported;
import io.dispatchery.api.event.Event.JobEnded;
import io.dispatchery.api.event.Event.JobStarted;
import io.dispatchery.api.event.Event.JobWaiting;
import io.dispatchery.api.event.Event.StageEnded;
import io.dispatchery.api.event.Event.StageStarted;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.core.protocol.Message.Heartbeat;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects one turn's events for listeners. With no listener it makes none. */
final class Events {
    private final Effects effects;
    private final boolean listening;
    private List<Event> batch = new ArrayList<>();
    private @Nullable Instant time;
    private boolean dismissed;

    Events(Effects effects, boolean listening) {
        this.effects = effects;
        this.listening = listening;
    }

    void executorAdded(ExecutorData executor) {
        if (listening) {
            batch.add(new ExecutorAdded(time(), executor.info));
        }
    }

    /** The executors that end from now on were asked to, which is no news. */
    void executorsDismissed() {
        dismissed = true;
    }

    void executorRemoved(ExecutorData executor, String reason) {
        if (listening && !dismissed) {
            batch.add(new ExecutorRemoved(time(), executor.id(), reason));
        }
    }

    void executorReported(ExecutorData executor, Heartbeat heartbeat) {
        if (listening) {
            batch.add(new ExecutorReported(time(), executor.id(), heartbeat.usedMemoryBytes(), heartbeat.attempts()));
        }
    }

    void jobStarted(JobState job) {
        if (listening) {
            List<StageInfo> stages =
                    job.stages.stream().sorted().map(Events::describe).toList();
            batch.add(new JobStarted(time(), job.id, job.spec.name(), stages));
        }
    }

    void jobWaiting(JobState job, Explainer explainer) {
        if (listening) {
            String reason = job.attempts == 0 ? explainer.explain(job) : "";
            if (!reason.isEmpty() && !reason.equals(job.waitingReason)) {
                batch.add(new JobWaiting(time(), job.id, reason));
            }
            job.waitingReason = reason;
        }
    }

    void jobEnded(JobState job, JobStatus status, String reason, String stackTrace) {
        if (listening) {
            batch.add(new JobEnded(time(), job.id, status, reason, stackTrace));
        }
    }

    void stageStarted(JobState job, StageState stage) {
        if (listening && !stage.started) {
            stage.started = true;
            batch.add(new StageStarted(time(), job.id, describe(stage), stage.neededCount));
        }
    }

    void stageEnded(StageState stage) {
        if (stage.started) {
            stage.started = false;
            batch.add(new StageEnded(time(), stage.id, stage.owner() != null));
        }
    }

    void attemptLaunched(Attempt attempt) {
        for (int i = 0; listening && i < attempt.count; i++) {
            batch.add(new AttemptLaunched(time(), describe(attempt, i)));
        }
    }

    void attemptEnded(Attempt attempt, AttemptStatus status, String reason, Measurements metrics) {
        for (int i = 0; listening && i < attempt.count; i++) {
            batch.add(new AttemptEnded(time(), describe(attempt, i), status, reason, metrics));
        }
    }

    void flush() {
        if (!batch.isEmpty()) {
            effects.publish(batch);
            batch = new ArrayList<>();
            time = null;
        }
    }

    private Instant time() {
        if (time == null) {
            time = effects.wallTime();
        }
        return time;
    }

    private static StageInfo describe(StageState stage) {
        List<Long> inputs = stage.inputs.stream().map(input -> input.id).toList();
        return new StageInfo(stage.id, stage.spec.name(), stage.spec.kind(), stage.partitions(), inputs);
    }

    private static AttemptInfo describe(Attempt attempt, int offset) {
        return new AttemptInfo(
                attempt.id + offset,
                attempt.job.id,
                attempt.stage.id,
                attempt.partition + offset,
                attempt.launch.number(),
                attempt.executor.id(),
                attempt.launch.purpose());
    }
}
