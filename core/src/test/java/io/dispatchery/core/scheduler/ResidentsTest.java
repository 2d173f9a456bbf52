package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.stage;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.ReleaseResident;
import io.dispatchery.core.protocol.Message.StopExecutor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An attempt of a resident stage holds its needs, and its executor, for as long as the stage has a lease. */
class ResidentsTest {
    private static final Needs NOTHING = Needs.ONE_CORE.withCores(0);

    private final List<String> evictions = new ArrayList<>();
    private Script script;

    private Script.Executor start(Map<String, String> settings, int cores) {
        script = new Script(settings);
        return script.register(cores);
    }

    private Stage resident(Needs needs) {
        return stage(1).named("index").withNeeds(needs).asResident(evictions::add);
    }

    private Stage settle(Needs needs, Script.Executor expected) {
        Stage stage = resident(needs);
        script.retain(stage);
        Script.Job job = script.submit(stage);
        expected.succeed(List.of(expected.launch()), Duration.ofNanos(1_000));
        assertThat(job.result).isNotNull();
        return stage;
    }

    private void release(Stage stage) {
        script.turn(() -> script.scheduler.release(stage));
    }

    @Test
    void coresAreHeldUntilTheLeaseEnds() {
        Script.Executor executor = start(Map.of("executors", "1"), 1);
        Stage held = settle(Needs.ONE_CORE, executor);
        Script.Job job = script.submit(stage(1));
        assertThat(executor.launches()).isEmpty();
        assertThat(script.scheduler.explain(job.id)).contains("actors such as \"index\" hold cores=1");

        release(held);
        assertThat(executor.take(ReleaseResident.class)).containsExactly(new ReleaseResident(0));
        executor.succeed(List.of(executor.launch()), Duration.ZERO);
        assertThat(script.scheduler.isEmpty()).isTrue();
    }

    @Test
    void resourcesAreHeldByTheirAddresses() {
        script = new Script(Map.of("executors", "1"));
        Script.Executor executor =
                script.register(Script.USUAL.withCores(4).withResource("gpu", List.of("0", "1")), false);
        Needs gpu = NOTHING.withResource("gpu", 1);
        Stage held = settle(gpu, executor);
        script.submit(stage(2).withNeeds(gpu));
        assertThat(executor.launch().resources()).isEqualTo(Map.of("gpu", List.of("1")));

        release(held);
        assertThat(executor.launch().resources()).isEqualTo(Map.of("gpu", List.of("0")));
    }

    @Test
    void jobThatResidentsShutOutFailsAtThePlacementTimeout() {
        settle(Needs.ONE_CORE, start(Map.of("executors", "1", "placement.timeout", "10s"), 1));
        Script.Job job = script.submit(stage(1));
        script.pass(Duration.ofSeconds(12));
        assertThat(job.failure).contains("no room", "hold cores=1", "placement.timeout");
    }

    @Test
    void wideTaskDoesNotReserveAnExecutorThatCanNeverHaveRoom() {
        Script.Executor executor = start(Map.of("executors", "1"), 2);
        settle(Needs.ONE_CORE, executor);
        script.submit(stage(1).withNeeds(Needs.ONE_CORE.withCores(2)));
        script.submit(stage(1));
        assertThat(executor.launches()).hasSize(1);
    }

    @Test
    void fleetGrowsForWorkThatResidentsShutOut() {
        settle(Needs.ONE_CORE, start(Map.of("executors", "1", "executors.max", "2"), 1));
        script.submit(stage(1));
        script.pass(Duration.ofSeconds(1));
        assertThat(script.register().launches()).hasSize(1);
    }

    @Test
    void residentsSpreadAndTheirExecutorIsNotIdle() {
        Script.Executor first = start(Map.of("executors", "2"), 1);
        Script.Executor second = script.register(1);
        Stage onFirst = settle(NOTHING, first);
        script.tick();
        settle(NOTHING, second);
        script.turn(() -> script.scheduler.resize(0, 2));
        script.pass(Duration.ofMinutes(10));
        assertThat(script.scheduler.cluster().executors()).hasSize(2);

        release(onFirst);
        script.pass(Duration.ofMinutes(10));
        assertThat(first.take(StopExecutor.class)).hasSize(1);
        assertThat(second.take(StopExecutor.class)).isEmpty();
        assertThat(evictions).isEmpty();
    }

    @Test
    void shrinkingTakesABusyExecutorBeforeOneWithAResident() {
        Script.Executor first = start(Map.of("executors", "2"), 1);
        Script.Executor second = script.register(1);
        settle(NOTHING, first);
        script.submit(stage(1).withNeeds(Needs.ONE_CORE.onExecutor(second.id)));
        script.turn(() -> script.scheduler.resize(1, 1));
        second.write(second.launches());
        script.tick();

        assertThat(second.take(StopExecutor.class)).hasSize(1);
        assertThat(evictions).isEmpty();
    }

    @Test
    void hostHearsOfADrainEvenIfThatBeganBeforeTheAttemptWon() {
        Script.Executor executor = start(Map.of("executors", "1"), 1);
        settle(NOTHING, executor);
        Stage late = resident(NOTHING);
        script.retain(late);
        script.submit(late);
        script.turn(() -> script.scheduler.executorDraining(executor.id, Duration.ofMinutes(1)));
        assertThat(evictions).containsExactly("executor 1 was drained: its host took it back");

        executor.succeed(executor.launches(), Duration.ZERO);
        assertThat(evictions).hasSize(2);
    }

    @Test
    void hostHearsOfALossAtOnceAndOfItsCauseLater() {
        Script.Executor executor = start(Map.of("executors", "1"), 1);
        Stage held = settle(Needs.ONE_CORE, executor);
        executor.disconnect();
        assertThat(evictions).containsExactly("executor 1 left: closed");
        executor.crash();
        assertThat(evictions).containsExactly("executor 1 left: closed", "executor 1 left: it crashed");

        release(held);
        assertThat(script.scheduler.isEmpty()).isTrue();
    }

    @Test
    void attemptThatSucceedsAfterItsKillIsReleased() {
        Script.Executor executor = start(Map.of("executors", "1"), 1);
        Script.Job job = script.submit(resident(Needs.ONE_CORE));
        LaunchTask launch = executor.launch();
        script.turn(() -> script.scheduler.cancel(job.id));
        executor.succeed(List.of(launch), Duration.ZERO);
        assertThat(executor.take(ReleaseResident.class)).containsExactly(new ReleaseResident(launch.firstAttemptId()));
    }
}
