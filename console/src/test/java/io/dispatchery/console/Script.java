package io.dispatchery.console;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.console.log.EventLogProvider;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Tells a listener what a driver would, on a clock of its own. */
public final class Script {
    private final Listener listener;
    private Instant now = Instant.parse("2026-01-05T10:00:00Z");
    private long nextAttempt;

    private record Context(String applicationId, Settings settings, ClassLoader classLoader, Path scratchDirectory)
            implements PluginContext {}

    public Script(Listener listener) {
        this.listener = listener;
        tell(new Event.ApplicationStarted(now, "app-1", "demo", Map.of("backend", "process")));
    }

    public static PluginContext context(Map<String, String> settings) {
        return new Context("app-1", Settings.of(settings), Script.class.getClassLoader(), Path.of("unused"));
    }

    public static Listener eventLog(Path file) {
        return new EventLogProvider().create(context(Map.of("event-log.file", file.toString())));
    }

    public static Measurements ran(long micros) {
        return new Measurements(
                Map.of(Metric.QUEUE_NANOS, 500L, Metric.RUN_NANOS, micros * 1000, Metric.BYTES_IN, micros * 10),
                Map.of());
    }

    public Instant now() {
        return now;
    }

    public void pass(long micros) {
        now = now.plusNanos(micros * 1000);
    }

    public void tell(Event event) {
        try {
            listener.onEvent(event);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    public void executor(String id, String host, String log) {
        tell(new Event.ExecutorAdded(now, new ExecutorInfo(id, host, "", 7, 2, 1 << 30, Map.of(), Map.of(), log)));
    }

    /** Starts a job of one stage, which has the job's id. */
    public StageInfo job(long id, int partitions) {
        return start("job " + id, new StageInfo(id, "collect", "result", partitions, List.of()));
    }

    /** Starts the job of one call of a function, whose stage has the job's id. */
    public StageInfo call(long id, String function) {
        return start(function, new StageInfo(id, function, "value", 1, List.of()));
    }

    /** Starts a call, and lets it succeed on executor 1. */
    public StageInfo runCall(long id, String function) {
        StageInfo stage = call(id, function);
        run(id, 0, "1", 10);
        succeed(id);
        return stage;
    }

    private StageInfo start(String name, StageInfo stage) {
        tell(new Event.JobStarted(now, stage.id(), name, List.of(stage), Map.of()));
        tell(new Event.StageStarted(now, stage.id(), stage, stage.partitions()));
        return stage;
    }

    public void succeed(long job) {
        tell(new Event.StageEnded(now, job, true));
        tell(new Event.JobEnded(now, job, JobStatus.SUCCEEDED, "", ""));
    }

    public AttemptInfo launch(long job, int partition, String executor, AttemptInfo.Purpose purpose) {
        int number = purpose == AttemptInfo.Purpose.FIRST ? 0 : 1;
        AttemptInfo attempt = new AttemptInfo(nextAttempt++, job, job, partition, number, executor, purpose);
        tell(new Event.AttemptLaunched(now, attempt));
        return attempt;
    }

    public void end(AttemptInfo attempt, AttemptStatus status, String reason, long micros) {
        pass(micros);
        tell(new Event.AttemptEnded(now, attempt, status, reason, ran(micros)));
    }

    public void run(long job, int partition, String executor, long micros) {
        end(launch(job, partition, executor, AttemptInfo.Purpose.FIRST), AttemptStatus.SUCCEEDED, "", micros);
    }
}
