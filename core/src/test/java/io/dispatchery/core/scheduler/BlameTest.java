package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.stage;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Orders of events that are too rare for the simulator to meet in a short run. */
class BlameTest {
    @Test
    void gangThatKillsItsExecutorBesideOtherJobsIsFoundOut() {
        Script script = new Script(Map.of("executors", "1", "task.failures", "2"));
        Script.Job gang = script.submit(stage(1).withNeeds(Needs.ONE_CORE.asGang()));
        List<Script.Job> others = new ArrayList<>();

        for (int death = 0; death < 3; death++) {
            Script.Executor executor = script.register(4);
            others.add(script.submit(stage(1)));
            assertThat(executor.launches()).hasSize(death == 0 ? 2 : 1);
            script.turn(() -> script.scheduler.executorExited(executor.id, ExitCause.failed("it crashed")));
        }

        assertThat(gang.failure).contains("its executor died while it ran alone");
        assertThat(others).allMatch(job -> job.failure == null);
    }

    @Test
    void preemptionThatIsExplainedLateCostsNoRecomputation() {
        Script script = new Script(Map.of("executors", "1", "task.recomputations", "1"));
        // No executor can run the reader at first, so those that go away hold no attempt.
        Stage reader =
                stage(1).withInputs(List.of(Stage.Input.allToAll(stage(1)))).withNeeds(Needs.ONE_CORE.withCores(2));
        Script.Job job = script.submit(reader);
        List<Script.Executor> gone = new ArrayList<>();

        for (int loss = 0; loss < 3; loss++) {
            Script.Executor executor = script.register(1);
            writeBlock(executor);
            executor.disconnect();
            gone.add(executor);
        }
        for (Script.Executor executor : gone) {
            script.turn(() -> script.scheduler.executorExited(executor.id, ExitCause.preempted("it was taken back")));
        }
        Script.Executor last = script.register(2);
        writeBlock(last);
        last.succeed(last.launches(), Duration.ofSeconds(1));

        assertThat(job.failure).isNull();
        assertThat(job.result).isNotNull();
    }

    private static void writeBlock(Script.Executor executor) {
        LaunchTask launch = executor.launches().get(0);
        Ending written = new Ending.Succeeded(new byte[0], true, 1, List.of());
        executor.report(List.of(new Outcome(launch.firstAttemptId(), written, 1, Measurements.NONE)));
    }
}
