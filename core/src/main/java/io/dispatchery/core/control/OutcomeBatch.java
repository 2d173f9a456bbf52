package io.dispatchery.core.control;

import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Outcome;
import java.util.ArrayList;
import java.util.List;

/** The outcomes of one report. Consecutive attempts of a stage that have only a result to report become one. */
final class OutcomeBatch {
    private List<Outcome> outcomes = new ArrayList<>();
    private int attempts;

    // The range that is still growing.
    private final List<byte[]> results = new ArrayList<>();
    private long stageId;
    private long nextId;
    private long runNanos;

    int attempts() {
        return attempts;
    }

    void add(Outcome outcome, long ofStage) {
        attempts += outcome.count();
        byte[] result = outcome.bareResult();
        if (result == null) {
            outcomes.add(outcome);
            return;
        }
        if (ofStage != stageId || outcome.attemptId() != nextId) {
            closeRange();
            stageId = ofStage;
        }
        results.add(result);
        runNanos += outcome.runNanos();
        nextId = outcome.attemptId() + 1;
    }

    List<Outcome> take() {
        closeRange();
        List<Outcome> taken = outcomes;
        outcomes = new ArrayList<>();
        attempts = 0;
        return taken;
    }

    private void closeRange() {
        int count = results.size();
        if (count > 0) {
            Ending ending = new Ending.Succeeded(results.toArray(new byte[count][]), false, 0, List.of());
            outcomes.add(new Outcome(nextId - count, count, ending, runNanos, Measurements.NONE));
            results.clear();
            runNanos = 0;
        }
    }
}
