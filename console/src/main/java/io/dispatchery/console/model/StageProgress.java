package io.dispatchery.console.model;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;

/** How many of a stage's partitions have an output, as far as events tell. It falls when outputs are lost. */
public final class StageProgress {
    private final int partitions;
    private int remaining;
    private int expectedRecomputations;
    private boolean ranBefore;

    /** A stage that has not started. */
    public StageProgress(int partitions) {
        this.partitions = partitions;
        remaining = partitions;
    }

    public void started(int partitionsToRun) {
        remaining = Math.min(partitions, partitionsToRun);
        expectedRecomputations = ranBefore ? remaining : 0;
        ranBefore = true;
    }

    /** An output that is lost while its stage runs shows only as a recomputation that no start announced. */
    public void launched(AttemptInfo first, int count) {
        if (first.purpose() == AttemptInfo.Purpose.RECOMPUTATION) {
            int expected = Math.min(count, expectedRecomputations);
            expectedRecomputations -= expected;
            remaining += Math.min(count - expected, partitions - remaining);
        }
    }

    public void attemptsEnded(AttemptInfo first, int count, AttemptStatus status) {
        if (status == AttemptStatus.SUCCEEDED) {
            remaining -= Math.min(count, remaining);
        } else if (status == AttemptStatus.RETURNED && first.purpose() == AttemptInfo.Purpose.RECOMPUTATION) {
            expectedRecomputations += count;
        }
    }

    public void ended(boolean complete) {
        if (complete) {
            remaining = 0;
        }
    }

    public int partitions() {
        return partitions;
    }

    public int done() {
        return partitions - remaining;
    }
}
