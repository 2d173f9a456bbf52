package io.dispatchery.testkit.simulator;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import java.util.HashSet;
import java.util.Set;

/**
 * A job, as the {@link Referee} knows it.
 *
 * @param turn the referee's turn at its submission
 * @param nanos the time of its submission
 * @param lineage its last stage and all that lead to it
 */
record Submission(JobSpec spec, int turn, long nanos, Set<Stage> lineage) {
    static Submission of(JobSpec spec, int turn, long nanos) {
        Set<Stage> lineage = new HashSet<>();
        addLineage(spec.last(), lineage);
        return new Submission(spec, turn, nanos, lineage);
    }

    private static void addLineage(Stage stage, Set<Stage> lineage) {
        if (lineage.add(stage)) {
            stage.inputs().forEach(input -> addLineage(input.stage(), lineage));
        }
    }
}
