package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.stage;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.Stage;
import io.dispatchery.core.protocol.Message.CopyBlocks;
import io.dispatchery.core.protocol.Message.StopExecutor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A host that refuses executors, has broken nodes, or ends executors at a time limit. */
class BusyHostTest {
    private static Script cluster(int executors) {
        return new Script(Map.of("executors", Integer.toString(executors)));
    }

    private static void refuseFor(Script script, Duration time) {
        for (long ticks = time.toMillis() / 100; ticks > 0; ticks--) {
            while (script.isAsking()) {
                script.refuse("at the quota");
            }
            script.tick();
        }
    }

    private static void failOn(Script script, String node) {
        script.turn(() -> script.scheduler.executorPlaced(script.next(), node));
        script.failStart("no java on " + node);
    }

    private static Script.Executor registerWithLimit(Script script, Duration limit) {
        script.turn(() -> script.scheduler.executorExpires(script.next(), limit));
        return script.register();
    }

    @Test
    void passingRefusalIsWaitedOutWithFewRequestsAndExplained() {
        Script script = cluster(8);
        Script.Job job = script.submit(stage(1));
        refuseFor(script, ofSeconds(10));
        assertThat(script.avoided)
                .as("the first eight, and one after each pause")
                .hasSize(8 + 5);
        assertThat(script.scheduler.explain(job.id)).contains("will be asked again: at the quota");

        script.pass(ofSeconds(10));
        assertThat(script.started).hasSize(8);
        Script.Executor executor = script.register();
        executor.succeed(executor.launches(), ofSeconds(1));
        assertThat(job.result).isNotNull();
    }

    @Test
    void lastingRefusalFailsTheJobAndTheNextOneTriesAgain() {
        Script script = cluster(2);
        Script.Job first = script.submit(stage(1));
        refuseFor(script, ofSeconds(119));
        assertThat(first.failure).isNull();
        refuseFor(script, ofSeconds(3));
        assertThat(first.failure).contains("executor.refusal.timeout", "at the quota");
        script.pass(ofMinutes(1));
        assertThat(script.isAsking()).isFalse();

        Script.Job second = script.submit(stage(1));
        Script.Executor executor = script.register();
        executor.succeed(executor.launches(), ofSeconds(1));
        assertThat(second.result).isNotNull();
    }

    @Test
    void longWaitInAQueueSpendsNoBudgetButEndlessLossesDo() {
        Script script = cluster(1);
        Script.Job job = script.submit(stage(1));
        int losses = 0;
        for (; job.failure == null && losses < 100; losses++) {
            script.pass(ofMinutes(3));
            script.refuse("its node failed");
        }
        assertThat(losses).isBetween(10, 20);
        assertThat(job.failure).contains("its node failed");
    }

    @Test
    void brokenNodeIsAvoidedAndItsFailuresCountOnce() {
        Script script = cluster(8);
        Script.Job job = script.submit(stage(1));
        for (int i = 0; i < 8; i++) {
            failOn(script, "broken");
        }
        script.tick();

        assertThat(job.failure).isNull();
        assertThat(script.avoided.get(script.next())).containsExactly("broken");
    }

    @Test
    void onlyNodeSpendsTheBudget() {
        Script script = cluster(1);
        Script.Job job = script.submit(stage(1));
        for (int i = 0; i < 4; i++) {
            script.pass(ofSeconds(1));
            failOn(script, "only");
        }

        assertThat(job.failure).contains("4 executors in a row", "no java on only");
    }

    @Test
    void nodeIsUsedAgainAfterTenMinutes() {
        Script script = cluster(1);
        failOn(script, "mended");
        script.tick();
        Script.Executor executor = script.register();
        script.pass(ofMinutes(11));
        executor.preempt();

        assertThat(script.avoided.get(script.next())).isEmpty();
    }

    @Test
    void replacementComesAheadOfTheTimeLimitAndTakesTheBlocks() {
        Script script = cluster(1);
        Script.Executor old = registerWithLimit(script, ofMinutes(1));
        Stage cached = stage(1);
        script.retain(cached);
        script.submit(stage(1).withInputs(List.of(Stage.Input.allToAll(cached))));
        old.write(old.launches());
        script.pass(ofSeconds(39));
        assertThat(script.isAsking()).isFalse();
        script.pass(ofSeconds(2));

        Script.Executor fresh = script.register();
        script.pass(ofSeconds(12));
        assertThat(fresh.take(CopyBlocks.class))
                .as("though a task still runs there")
                .hasSize(1);
        assertThat(old.take(StopExecutor.class)).isEmpty();
        assertThat(script.isAsking()).isFalse();
    }

    @Test
    void executorThatIsPastItsLimitIsReplacedToo() {
        Script script = cluster(1);
        registerWithLimit(script, Duration.ZERO);
        script.tick();
        script.register();
        script.pass(ofSeconds(1));

        assertThat(script.started).containsOnlyKeys("2");
    }

    @Test
    void halfOfTheExecutorsMakeRoomIfNoReplacementComes() {
        Script script = cluster(2);
        registerWithLimit(script, ofMinutes(1));
        registerWithLimit(script, ofMinutes(1));
        script.pass(ofSeconds(49));
        assertThat(script.started).containsOnlyKeys("1", "2", "3", "4");
        script.pass(ofSeconds(5));
        assertThat(script.started).containsOnlyKeys("2", "3", "4");

        script.register();
        script.tick();
        assertThat(script.started).containsOnlyKeys("3", "4");
    }
}
