package io.dispatchery.console.model;

import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.metrics.Metric;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One incarnation of an executor. */
@SuppressWarnings("EnumOrdinal") // Arrays by ordinal keep the work for each attempt small.
final class ExecutorState extends Recent.Value {
    private static final int MOST_REPORTED = 10_000;
    private static final int MOST_LABELS = 50;

    final String id;
    final String host;
    final String log;
    final int cores;
    final long added;
    long removed;
    long lastHeard;

    /** The stage that most of its latest lines came from. */
    @Nullable
    Origin printsFor;

    private final long processId;
    private final long memoryBytes;
    private final Map<String, String> resources;
    private final Map<String, String> labels;
    private final long fixedBytes;
    private Map<Long, long[]> reported = Map.of();
    private @Nullable String reason;
    private long usedMemoryBytes;
    private long peakMemoryBytes;
    private long succeeded;
    private long failed;
    private long runNanos;
    private long gcNanos;

    ExecutorState(long time, ExecutorInfo info) {
        id = Text.name(info.id());
        host = Text.name(info.host());
        log = Text.reason(info.log());
        cores = info.cores();
        processId = info.processId();
        memoryBytes = info.memoryBytes();
        resources = Text.pairs(info.resources(), MOST_LABELS);
        labels = Text.pairs(info.labels(), MOST_LABELS);
        added = time;
        lastHeard = time;
        fixedBytes = 600 + Text.bytes(id + host + log + resources + labels) + 150L * (resources.size() + labels.size());
    }

    /** An executor that ended before it registered. */
    static ExecutorState unregistered(long time, String id) {
        return new ExecutorState(time, ExecutorInfo.builder(id).build());
    }

    void reported(long time, Event.ExecutorReported report) {
        lastHeard = time;
        usedMemoryBytes = report.usedMemoryBytes();
        peakMemoryBytes = Math.max(peakMemoryBytes, usedMemoryBytes);
        reported = new HashMap<>();
        report.attempts().forEach((attempt, metrics) -> {
            if (reported.size() < MOST_REPORTED) {
                reported.put(attempt, metrics.toArray());
            }
        });
    }

    /** The metrics of a running attempt at the last heartbeat, if that named it. */
    long @Nullable [] reported(long attempt) {
        return reported.get(attempt);
    }

    void attemptsEnded(int count, AttemptStatus status, long[] metrics) {
        succeeded += status == AttemptStatus.SUCCEEDED ? count : 0;
        failed += status == AttemptStatus.FAILED ? count : 0;
        runNanos += metrics[Metric.RUN_NANOS.ordinal()];
        gcNanos += metrics[Metric.GC_NANOS.ordinal()];
    }

    boolean cold() {
        return succeeded == 0;
    }

    void removed(long time, String why) {
        removed = active() ? time : removed;
        reason = Text.reason(why);
        reported = Map.of();
    }

    Json summary() {
        return new Json()
                .put("executor", id)
                .put("host", host)
                .put("cores", cores)
                .put("added", added)
                .put("removed", active() ? null : removed)
                .put("reason", reason);
    }

    Json json() {
        return summary()
                .put("processId", processId)
                .put("memoryBytes", memoryBytes)
                .put("usedMemoryBytes", usedMemoryBytes)
                .put("peakMemoryBytes", peakMemoryBytes)
                .put("lastHeard", lastHeard)
                .put("resources", resources)
                .put("labels", labels)
                .put("log", log)
                .put("succeeded", succeeded)
                .put("failed", failed)
                .put("runNanos", runNanos)
                .put("gcNanos", gcNanos);
    }

    @Override
    long bytes() {
        return fixedBytes + (reason == null ? 0 : Text.bytes(reason)) + 170L * reported.size();
    }

    @Override
    boolean active() {
        return reason == null;
    }
}
