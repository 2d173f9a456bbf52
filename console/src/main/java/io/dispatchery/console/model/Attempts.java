package io.dispatchery.console.model;

import io.dispatchery.api.event.AttemptStatus;

/**
 * One attempt that has ended, or a range of them. Those of a range are shown one after another, between the start and the
 * end, and each has the mean of their metrics.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Attempts(
        Launch first,
        int count,
        String executor,
        AttemptStatus status,
        String reason,
        long start,
        long end,
        long[] means) {
    Attempt get(int index) {
        long from = start + (end - start) * index / count;
        long to = start + (end - start) * (index + 1) / count;
        return new Attempt(first.plus(index), executor, status, reason, from, to, means);
    }
}
