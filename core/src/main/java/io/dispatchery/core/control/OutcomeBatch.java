package io.dispatchery.core.control;

import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Outcome;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcomes of one report. Consecutive attempts of a stage that have only a result to report become one, as far as
 * {@link RangeMetrics} lets those that are measured.
 */
final class OutcomeBatch {
    private List<Outcome> outcomes = new ArrayList<>();
    private int attempts;

    // The range that is still growing.
    private final List<byte[]> results = new ArrayList<>();
    private long stageId;
    private long nextId;
    private long runNanos;
    private @Nullable RangeMetrics metrics;

    int attempts() {
        return attempts;
    }

    void add(Outcome outcome, long ofStage) {
        attempts += outcome.count();
        byte[] result = outcome.bareResult();
        boolean measured = outcome.isMeasured();
        if (result == null || (measured && !RangeMetrics.isTiny(outcome))) {
            outcomes.add(outcome);
            return;
        }
        if (ofStage != stageId
                || outcome.attemptId() != nextId
                || (measured && (metrics == null || !metrics.add(outcome.metrics())))) {
            closeRange();
            stageId = ofStage;
            metrics = measured ? new RangeMetrics(outcome.metrics()) : null;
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
            Measurements sums = metrics == null ? Measurements.NONE : metrics.sums();
            outcomes.add(new Outcome(nextId - count, count, ending, runNanos, sums));
            metrics = null;
            results.clear();
            runNanos = 0;
        }
    }
}
