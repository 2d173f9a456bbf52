package io.dispatchery.console.model;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.metrics.Metric;
import org.jspecify.annotations.Nullable;

/** The time that an attempt held a slot, and what came of it. Immutable. One that still runs has no status. */
@SuppressWarnings("EnumOrdinal") // Arrays by ordinal keep the work for each attempt small.
final class Attempt {
    static final int BYTES = 220;

    final long id;
    final long stage;
    final int partition;
    final int number;
    final String executor;
    final AttemptInfo.Purpose purpose;
    final @Nullable AttemptStatus status;
    final String reason;
    final long start;
    final long end;
    final long[] metrics;

    /** Whether it was launched on an executor that had finished nothing, and so had classes to load. */
    final boolean cold;

    Attempt(
            Launch launch,
            String executor,
            @Nullable AttemptStatus status,
            String reason,
            long start,
            long end,
            long[] metrics) {
        AttemptInfo info = launch.info();
        cold = launch.cold();
        id = info.id();
        stage = info.stageId();
        partition = info.partition();
        number = info.number();
        purpose = info.purpose();
        this.executor = executor;
        this.status = status;
        this.reason = reason;
        this.start = start;
        this.end = end;
        this.metrics = metrics;
    }

    long get(Metric metric) {
        return metrics[metric.ordinal()];
    }

    /** A first attempt that succeeded. */
    boolean ordinary() {
        return status == AttemptStatus.SUCCEEDED && purpose == AttemptInfo.Purpose.FIRST;
    }

    boolean overlaps(long from, long to) {
        return end >= from && start <= to;
    }

    long bytes() {
        return BYTES + Text.bytes(reason);
    }

    Json json(boolean straggler) {
        return new Json()
                .put("attempt", id)
                .put("stage", stage)
                .put("partition", partition)
                .put("number", number)
                .put("executor", executor)
                .put("purpose", purpose)
                .put("status", status == null ? "RUNNING" : status)
                .put("reason", reason.isEmpty() ? null : reason)
                .put("straggler", straggler ? true : null)
                .put("cold", cold ? true : null)
                .put("start", start)
                .put("end", end)
                .put("metrics", Metrics.json(metrics));
    }
}
