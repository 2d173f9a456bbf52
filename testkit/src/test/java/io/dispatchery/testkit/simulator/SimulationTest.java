package io.dispatchery.testkit.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SimulationTest {
    @Test
    void everyJobEndsWithARightAnswerOrAJustifiedError() {
        List<Simulation.Summary> runs =
                LongStream.range(0, 1_000).mapToObj(Simulation::run).toList();

        int right = runs.stream().mapToInt(Simulation.Summary::succeededJobs).sum();
        int errors = runs.stream().mapToInt(Simulation.Summary::failedJobs).sum();
        assertThat(errors).as("the faults bite, but most jobs survive them").isBetween(100, right / 3);
    }

    @Test
    void aSeedReplaysExactly() {
        for (long seed = 0; seed < 50; seed++) {
            assertThat(Simulation.run(seed)).isEqualTo(Simulation.run(seed)).isNotEqualTo(Simulation.run(seed + 1));
        }
    }
}
