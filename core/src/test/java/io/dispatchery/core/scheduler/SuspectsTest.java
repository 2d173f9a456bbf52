package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.stage;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.RetryOptions;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message.LaunchTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tasks that were on executors that died. */
class SuspectsTest {
    private static final Duration ISOLATION = Duration.ofSeconds(5);
    private static final Needs NO_CORE = Needs.ONE_CORE.withCores(0);

    private final Script script = new Script(Map.of("executors", "1"));

    private Script.Executor afterDeaths(int deaths) {
        for (int death = 0; death < deaths; death++) {
            script.register(16).crash();
        }
        return script.register(16);
    }

    @Test
    void deathCountsForEveryMemberOnTheExecutorEvenIfAPeerFailedFirst() {
        Script three = new Script(Map.of("executors", "3"));
        Script.Executor peer = three.register(2);
        Script.Executor dying = three.register(2);
        Script.Job job = three.submit(JobSpec.of(stage(4).withNeeds(Needs.ONE_CORE.asGang()))
                .withRetries(RetryOptions.DEFAULTS.withTries(1)));
        List<LaunchTask> ofPeer = peer.launches();
        peer.fail(ofPeer.get(0));
        dying.crash();
        peer.end(ofPeer.get(1), new Ending.Killed());

        three.register(1);
        Script.Executor next = three.register(1);
        assertThat(next.launch().firstPartition()).isEqualTo(3);
        next.crash();

        assertThat(job.failure).contains("its executor died while it ran alone");
    }

    @Test
    void firstDeathCostsOneOrdinaryRerun() {
        script.submit(stage(15));

        Script.Executor executor = afterDeaths(1);
        script.submit(stage(1));

        assertThat(executor.launches()).hasSize(16);
    }

    @Test
    void afterASecondDeathTasksRunAloneForABoundedTime() {
        script.submit(stage(15));
        Script.Executor executor = afterDeaths(2);
        script.submit(stage(1));
        script.pass(ISOLATION);
        assertThat(executor.launches()).hasSize(1);

        script.tick();

        assertThat(executor.launches()).hasSize(15);
    }

    @Test
    void isolationDoesNotGrowWithDeathsThatAreCharged() {
        script.submit(JobSpec.of(stage(1)).withRetries(RetryOptions.DEFAULTS.withTries(100)));
        Script.Executor executor = afterDeaths(20);
        executor.launch();
        script.submit(stage(1));

        script.pass(ISOLATION);
        assertThat(executor.launches()).isEmpty();

        script.tick();
        assertThat(executor.launches()).hasSize(1);
    }

    @Test
    void jobThatASlotlessSuspectWaitsForGetsToRun() {
        script.submit(stage(1).withNeeds(NO_CORE));
        Script.Executor executor = afterDeaths(2);
        executor.launch();
        Script.Job awaited = script.submit(stage(1));

        script.pass(ISOLATION.plusMillis(100));
        executor.write(executor.launches());

        assertThat(awaited.result).isNotNull();
    }

    @Test
    void slotlessSuspectHoldsOthersUpNoLongerForHavingWaitedLong() {
        script.submit(stage(2).withNeeds(NO_CORE));
        for (int death = 0; death < 2; death++) {
            Script.Executor executor = script.register(16);
            script.pass(Duration.ofMinutes(10));
            executor.crash();
        }
        Script.Executor executor = afterDeaths(1);
        Script.Job other = script.submit(stage(1));
        assertThat(script.scheduler.explain(other.id)).contains("task.isolation");

        script.pass(ISOLATION.multipliedBy(4).plusSeconds(1));
        executor.write(executor.launches());

        assertThat(other.result).isNotNull();
    }

    @Test
    void poisonIsFoundOutBesideALongTaskThatIsInnocent() {
        Script.Job innocent = script.submit(stage(1));
        Script.Job poison = script.submit(stage(1));

        for (int deaths = 0; poison.failure == null && deaths < 10; deaths++) {
            Script.Executor executor = script.register(2);
            while (executor.launches().stream().noneMatch(launch -> launch.stageId() == 1)) {
                script.tick();
            }
            executor.crash();
        }
        Script.Executor last = script.register(2);
        last.write(last.launches());

        assertThat(poison.failure).contains("failed 4 times", "while it ran alone");
        assertThat(innocent.result).isNotNull();
    }

    @Test
    void poisonThatTakesLongToKillIsFoundOutOnABusyCluster() {
        Script.Job poison = script.submit(stage(1));
        script.submit(stage(1_000));

        for (int deaths = 0; poison.failure == null && deaths < 10; deaths++) {
            Script.Executor executor = script.register(2);
            List<LaunchTask> others = new ArrayList<>();
            for (int minute = 0; minute < 10; minute++) {
                executor.write(others);
                script.pass(Duration.ofMinutes(1));
                others = executor.launches().stream()
                        .filter(launch -> launch.stageId() != 0)
                        .toList();
            }
            executor.crash();
        }

        assertThat(poison.failure).contains("failed 4 times", "while it ran alone");
    }

    @Test
    void preemptionsMakeNoSuspect() {
        script.submit(stage(16));
        for (int loss = 0; loss < 3; loss++) {
            script.register(16).preempt();
        }

        assertThat(script.register(16).launches()).hasSize(16);
    }
}
