package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.stage;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.protocol.Message.LaunchTask;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A stage that is pinned to an executor runs there or fails. */
class PinnedStagesTest {
    private final Script script = new Script(Map.of("executors", "2", "executors.max", "4"));
    private final Script.Executor first = script.register(1);
    private final Script.Executor second = script.register(1);

    private static Stage pinned(int partitions, String executorId) {
        return stage(partitions).withNeeds(Needs.ONE_CORE.onExecutor(executorId));
    }

    @Test
    void waitsForItsExecutorAndNeverGrowsTheFleet() {
        script.backend = tasks -> Script.USUAL.withLabel(Needs.EXECUTOR_LABEL, second.id);
        Script.Job job = script.submit(pinned(2, second.id));
        script.pass(Duration.ofMinutes(10));
        assertThat(script.isAsking()).isFalse();

        second.write(List.of(second.launch()));
        second.fail(second.launch());
        second.write(List.of(second.launch()));
        assertThat(first.launches()).isEmpty();
        assertThat(job.result).isNotNull();
    }

    @Test
    void runsWhileItsExecutorDrains() {
        Script.Job job = script.submit(pinned(2, second.id));
        LaunchTask running = second.launch();
        script.turn(() -> script.scheduler.executorDraining(second.id, Duration.ofMinutes(1)));
        assertThat(script.scheduler.explain(job.id)).startsWith("running");

        second.write(List.of(running));
        second.write(List.of(second.launch()));
        assertThat(job.result).isNotNull();
    }

    @Test
    void runsWhileItsExecutorIsExcluded() {
        while (script.log.stream().noneMatch(line -> line.contains("keeps failing"))) {
            script.submit(stage(2));
            LaunchTask held = second.launch();
            first.fail(first.launch());
            second.write(List.of(held));
            second.write(List.of(second.launch()));
        }
        script.submit(pinned(1, first.id));
        assertThat(first.launches()).hasSize(1);
    }

    @Test
    void runningWaitingAndLaterJobsFailWithWhyItsExecutorLeft() {
        Script.Job running = script.submit(pinned(1, second.id));
        Script.Job waiting = script.submit(pinned(1, second.id));
        second.disconnect();
        second.crash();
        Script.Job later = script.submit(pinned(1, second.id));

        assertThat(List.of(running, waiting, later))
                .allSatisfy(job -> assertThat(job.failure).endsWith("only on executor 2, which left: it crashed"));
        assertThat(first.launches()).isEmpty();
    }

    @Test
    void unknownExecutorIsRefusedAtOnce() {
        assertThat(script.submit(pinned(1, "9")).failure).endsWith("executor 9, which is not in the cluster");
    }
}
