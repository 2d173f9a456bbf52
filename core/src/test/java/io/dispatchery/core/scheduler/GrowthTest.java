package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.USUAL;
import static io.dispatchery.core.scheduler.Script.stage;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An elastic cluster grows only by executors that suit the tasks that wait. */
class GrowthTest {
    private static final Needs GPU = Needs.ONE_CORE.withResource("gpu", 1);
    private static final ExecutorProfile WITH_GPU = USUAL.withResource("gpu", List.of("0"));

    private static Script cluster(int least, int most) {
        Script script = new Script(Map.of(
                "executors", Integer.toString(least),
                "executors.max", Integer.toString(most),
                "executor.backlog.timeout", "1s",
                "executor.idle.timeout", "20s",
                "executor.start.failures", "2",
                "placement.timeout", "5s"));
        script.backend = tasks -> tasks.needs().equals(GPU) ? WITH_GPU : USUAL;
        return script;
    }

    private static Stage labelled() {
        return stage(100).withNeeds(Needs.ONE_CORE.withLabel("zone", "x"));
    }

    @Test
    void labelThatNoNewExecutorWouldHaveStartsNone() {
        Script script = cluster(1, 8);
        script.register(1);
        Script.Job job = script.submit(labelled());
        script.pass(ofSeconds(7));
        assertThat(script.started).containsOnlyKeys("1");
        assertThat(job.failure).contains("needs label zone=x", "a new executor would not suit it", "placement.timeout");
    }

    @Test
    void timeInWhichNoTaskWaitsForAnExecutorIsNotHeldAgainstAJob() {
        Script script = cluster(1, 1);
        Script.Executor first = script.register(1);
        Script.Job job = script.submit(labelled().withInputs(List.of(Stage.Input.allToAll(stage(1)))));
        first.write(first.launches());
        first.preempt();
        Script.Executor second = script.register(1);
        script.pass(ofSeconds(10));
        second.write(second.launches());
        script.pass(ofSeconds(3));

        assertThat(job.failure).isNull();
    }

    @Test
    void emptyClusterSaysWhatTheJobNeeds() {
        Script script = cluster(0, 8);
        Script.Job job = script.submit(labelled());
        script.pass(ofSeconds(7));
        assertThat(script.started).isEmpty();
        assertThat(job.failure).contains("needs label zone=x; a new executor would not suit it");
    }

    @Test
    void kindThatNoExecutorHasStartsNone() {
        Script script = cluster(1, 8);
        script.register(1);
        Script.Job job = script.submit(Stage.of("other", new byte[0], 100));
        script.pass(ofSeconds(7));
        assertThat(script.started).containsOnlyKeys("1");
        assertThat(job.failure).contains("no task kind");
    }

    @Test
    void hopelessTasksAreNotCountedBesideOthers() {
        Script script = cluster(4, 16);
        List.of(1, 1, 1, 1).forEach(script::register);
        script.submit(labelled());
        script.submit(stage(5));
        script.pass(ofSeconds(2));
        assertThat(script.started).hasSize(5);
    }

    @Test
    void specialExecutorsDoubleWhileTheirTasksWait() {
        Script script = cluster(1, 4);
        script.register(1);
        script.submit(stage(100).withNeeds(GPU));
        script.tick();
        assertThat(script.started.values()).containsExactly(null, WITH_GPU);
        assertThat(script.register(WITH_GPU, false).launches()).hasSize(1);
        script.pass(ofSeconds(2));
        assertThat(script.started).hasSize(3);
        script.register(WITH_GPU, false);
        script.pass(ofSeconds(2));
        assertThat(script.started.values()).containsExactly(null, WITH_GPU, WITH_GPU, WITH_GPU);
    }

    @Test
    void idleSpecialExecutorGoesAndTheUsualOneStays() {
        Script script = cluster(1, 4);
        script.register(1);
        script.submit(stage(1).withNeeds(GPU));
        script.tick();
        Script.Executor special = script.register(WITH_GPU, false);
        special.succeed(special.launches(), ofSeconds(1));
        script.pass(ofSeconds(22));
        assertThat(script.started).containsOnlyKeys("1");
    }

    @Test
    void lostSpecialExecutorIsFollowedByItsLike() {
        Script script = cluster(0, 4);
        script.submit(stage(1).withNeeds(GPU));
        script.tick();
        script.register(WITH_GPU, false).preempt();
        script.tick();
        assertThat(script.started).isEqualTo(Map.of("2", WITH_GPU));
    }

    @Test
    void fullClusterMakesWayOnceAnExecutorIsIdle() {
        Script script = cluster(0, 1);
        script.submit(stage(1));
        script.tick();
        Script.Executor usual = script.register(1);
        Script.Job job = script.submit(stage(1).withNeeds(GPU));
        script.pass(ofSeconds(2));
        assertThat(script.started).containsOnlyKeys("1");
        usual.succeed(usual.launches(), ofSeconds(2));
        script.pass(ofSeconds(10));
        assertThat(job.failure).isNull();
        assertThat(script.started).isEqualTo(Map.of("2", WITH_GPU));
    }

    @Test
    void executorThatLacksWhatWasOfferedIsTheLastOfItsProfile() {
        Script script = cluster(0, 8);
        Script.Job job = script.submit(stage(100).withNeeds(GPU));
        script.tick();
        script.register(1);
        script.pass(ofSeconds(7));
        assertThat(script.started).containsOnlyKeys("1");
        assertThat(job.failure).contains("executor 1 was started for it, and does not suit it");
    }

    @Test
    void refusedSpecialExecutorsFailOnlyTheJobThatNeedsThem() {
        Script script = cluster(0, 8);
        Script.Job job = script.submit(stage(1).withNeeds(GPU));
        for (int i = 0; i < 2; i++) {
            script.pass(ofSeconds(1));
            script.failStart("no GPU quota");
        }
        script.pass(ofSeconds(7));
        assertThat(job.failure).contains("2 executors in a row failed to start; the last: no GPU quota");
        script.submit(stage(1));
        script.tick();
        assertThat(script.register(1).launches()).hasSize(1);
    }

    @Test
    void queuedSpecialExecutorHoldsUpNoOtherAndIsWithdrawnWithItsJob() {
        Script script = cluster(0, 8);
        Script.Job job = script.submit(stage(1).withNeeds(GPU));
        script.pass(ofSeconds(10));
        script.submit(stage(1));
        script.tick();
        assertThat(job.failure).isNull();
        assertThat(script.started.values()).containsExactly(WITH_GPU, null);
        script.turn(() -> script.scheduler.cancel(job.id));
        script.tick();
        assertThat(script.started).containsOnlyKeys("2");
    }
}
