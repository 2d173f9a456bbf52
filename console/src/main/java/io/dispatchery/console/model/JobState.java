package io.dispatchery.console.model;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One job. It outlasts the details of its stages. */
final class JobState extends Recent.Value {
    private static final int MOST_STAGES = 10_000;

    final long id;
    final long start;
    long end;
    long failedAttempts;

    /** Why it has no attempt; empty while it has one. */
    String waiting = "";

    private final String name;
    private final Map<Long, StageProgress> stages = new LinkedHashMap<>();
    private @Nullable JobStatus outcome;
    private String reason = "";
    private String stackTrace = "";
    private long doneAtEnd;

    JobState(long id, String name, long start) {
        this.id = id;
        this.name = Text.name(name);
        this.start = start;
    }

    void add(StageState stage) {
        if (stages.size() < MOST_STAGES) {
            stages.put(stage.id, stage.progress);
        }
    }

    void ended(long time, Event.JobEnded event) {
        doneAtEnd = event.status() == JobStatus.SUCCEEDED ? partitions() : done();
        end = time;
        outcome = event.status();
        reason = Text.stackTrace(event.reason());
        stackTrace = Text.stackTrace(event.stackTrace());
        waiting = "";
    }

    /** Each after its inputs. */
    Set<Long> stageIds() {
        return stages.keySet();
    }

    boolean failed() {
        return outcome == JobStatus.FAILED;
    }

    /** Returns when the job ended, or the present if it has not. */
    long end(long now) {
        return active() ? now : end;
    }

    long duration(long now) {
        return end(now) - start;
    }

    JobQuery.Status status() {
        if (outcome != null) {
            return JobQuery.Status.valueOf(outcome.name());
        }
        return waiting.isEmpty() ? JobQuery.Status.RUNNING : JobQuery.Status.WAITING;
    }

    boolean mentions(String text) {
        return Text.mentions(name.isEmpty() ? "Job " + id : name, text)
                || Text.mentions(reason, text)
                || text.equals(Long.toString(id));
    }

    Json summary() {
        String why = active() ? waiting : Text.reason(reason);
        return new Json()
                .put("job", id)
                .put("name", name)
                .put("status", status())
                .put("reason", why.isEmpty() ? null : why)
                .put("start", start)
                .put("end", active() ? null : end)
                .put("stageCount", stages.size())
                .put("partitions", partitions())
                .put("done", active() ? done() : doneAtEnd)
                .put("failedAttempts", failedAttempts);
    }

    /** Has the whole reason, of which the summary has the two ends. */
    Json json() {
        return summary()
                .put("reason", reason.isEmpty() ? null : reason)
                .put("stackTrace", stackTrace.isEmpty() ? null : stackTrace);
    }

    @Override
    long bytes() {
        long text = Text.bytes(name) + Text.bytes(waiting) + Text.bytes(reason) + Text.bytes(stackTrace);
        return 400 + text + 110L * stages.size();
    }

    @Override
    boolean active() {
        return outcome == null;
    }

    private long partitions() {
        long sum = 0;
        for (StageProgress stage : stages.values()) {
            sum += stage.partitions();
        }
        return sum;
    }

    private long done() {
        long sum = 0;
        for (StageProgress stage : stages.values()) {
            sum += stage.done();
        }
        return sum;
    }
}
