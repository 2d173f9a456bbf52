package io.dispatchery.testkit.simulator;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RefereeTest {
    private static final Needs GANG = Needs.ONE_CORE.asGang();

    private final ExecutorInfo executor =
            new ExecutorInfo("1", "", "", 0, 2, 0, Map.of(Program.GPU, List.of("0")), Map.of(), "");
    private final Referee referee = new Referee(new World(0), Scenario.plain(1), List.of(), () -> List.of(executor));

    private void giveUpOn(int partitions, Needs needs) {
        Stage stage = Stage.of(Program.KIND, new byte[0], partitions).withNeeds(needs);
        referee.submitted(0, JobSpec.of(stage)).failed("see the setting placement.timeout", null);
        referee.hear(List.of());
    }

    @Test
    void gangThatFitsMayNotBeGivenUp() {
        assertThatThrownBy(() -> giveUpOn(2, GANG)).hasMessageContaining("no good reason");
    }

    @Test
    void wideTaskThatFitsMayNotBeGivenUp() {
        assertThatThrownBy(() -> giveUpOn(5, Needs.ONE_CORE.withCores(2))).hasMessageContaining("no good reason");
    }

    @Test
    void stageThatDoesNotFitMayBeGivenUp() {
        giveUpOn(3, GANG);
        giveUpOn(2, GANG.withResource(Program.GPU, 1));
        giveUpOn(1, Needs.ONE_CORE.withCores(3));
        giveUpOn(1, Needs.ONE_CORE.withLabel("zone", "none"));
    }

    @Test
    void executorThatWasGivenNoticeHasNoRoom() {
        referee.givenNotice("1");
        giveUpOn(2, GANG);
    }
}
