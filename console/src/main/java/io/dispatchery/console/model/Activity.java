package io.dispatchery.console.model;

import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.metrics.Metric;
import java.util.ArrayList;
import java.util.List;

/**
 * All the work of one stage on one executor: its sums, and when the executor was busy with it. Close attempts merge
 * into spans, so that any number of them take the same memory, and the longest pauses still show.
 */
final class Activity {
    private static final int MOST_SPANS = 32;

    final String executor;

    private final List<Span> spans = new ArrayList<>();
    private long bridgedGap;
    private long succeeded;
    private long failed;
    private long lost;
    private long runNanos;
    private long bytesIn;

    record Span(long start, long end, long attempts) {
        Span join(Span other) {
            return new Span(Math.min(start, other.start), Math.max(end, other.end), attempts + other.attempts);
        }
    }

    Activity(String executor) {
        this.executor = executor;
    }

    @SuppressWarnings("EnumOrdinal") // Arrays by ordinal keep the work for each attempt small.
    void add(Attempts attempts, long[] sums) {
        if (attempts.status() == AttemptStatus.SUCCEEDED) {
            succeeded += attempts.count();
            runNanos += sums[Metric.RUN_NANOS.ordinal()];
            bytesIn += sums[Metric.BYTES_IN.ordinal()];
        } else if (attempts.status() == AttemptStatus.FAILED) {
            failed += attempts.count();
        } else if (attempts.status() == AttemptStatus.EXECUTOR_LOST) {
            lost += attempts.count();
        }
        Span span = new Span(attempts.start(), attempts.end(), attempts.count());
        while (!spans.isEmpty() && span.start - spans.get(spans.size() - 1).end <= bridgedGap) {
            span = span.join(spans.remove(spans.size() - 1));
        }
        spans.add(span);
        if (spans.size() > MOST_SPANS) {
            bridgeShortestGap();
        }
    }

    /** How many attempts were lost with the executor. */
    long lost() {
        return lost;
    }

    List<Span> spans() {
        return spans;
    }

    long bytes() {
        return 250 + Text.bytes(executor) + 48L * spans.size();
    }

    Json json() {
        return new Json()
                .put("executor", executor)
                .put("succeeded", succeeded)
                .put("failed", failed)
                .put("runNanos", runNanos)
                .put("bytesIn", bytesIn);
    }

    private void bridgeShortestGap() {
        int shortest = 1;
        for (int i = 2; i < spans.size(); i++) {
            if (gapBefore(i) < gapBefore(shortest)) {
                shortest = i;
            }
        }
        bridgedGap = Math.max(bridgedGap, gapBefore(shortest));
        spans.set(shortest - 1, spans.get(shortest - 1).join(spans.remove(shortest)));
    }

    private long gapBefore(int index) {
        return spans.get(index).start - spans.get(index - 1).end;
    }
}
