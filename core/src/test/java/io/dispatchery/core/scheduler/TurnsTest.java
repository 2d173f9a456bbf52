package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.stage;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.JobGroup;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.RetryOptions;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.protocol.Message.LaunchTask;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Priorities, groups, and a cluster that changes its size. */
class TurnsTest {
    private final Script script = new Script(Map.of("executors", "1"));

    private static Map<Long, Long> byStage(List<LaunchTask> launches) {
        return launches.stream().collect(Collectors.groupingBy(LaunchTask::stageId, Collectors.counting()));
    }

    @Test
    void groupsShareTheSlotsByWeightHoweverManyJobsEachHas() {
        script.submit(JobSpec.of(stage(100)).withGroup(new JobGroup("large", 3)));
        for (int job = 0; job < 5; job++) {
            script.submit(JobSpec.of(stage(100)).withGroup(new JobGroup("small", 1)));
        }
        Script.Executor executor = script.register(8);

        for (int round = 0; round < 3; round++) {
            List<LaunchTask> launches = executor.launches();
            assertThat(byStage(launches)).isEqualTo(Map.of(0L, 6L, 1L, 2L));
            executor.write(launches);
        }
    }

    @Test
    void gangThatNeedsEverySlotGetsItsTurnBesideABusyGroup() {
        script.submit(JobSpec.of(stage(100)).withGroup(new JobGroup("busy", 1)));
        Script.Executor executor = script.register(4);
        script.submit(JobSpec.of(stage(4).withNeeds(Needs.ONE_CORE.asGang())).withGroup(new JobGroup("gang", 1)));

        executor.write(executor.launches());

        assertThat(byStage(executor.launches())).isEqualTo(Map.of(1L, 4L));
    }

    @Test
    void moreGroupsThanSlotsTakeTurns() {
        for (int group = 0; group < 3; group++) {
            script.submit(JobSpec.of(stage(100)).withGroup(new JobGroup("group " + group, 1)));
        }
        Script.Executor executor = script.register(1);

        for (int turn = 0; turn < 7; turn++) {
            LaunchTask launch = executor.launch();
            assertThat(launch.jobId()).isEqualTo(turn % 3);
            executor.write(List.of(launch));
        }
    }

    @Test
    void higherPriorityOvertakesEveryGroup() {
        script.submit(JobSpec.of(stage(100)).withGroup(new JobGroup("large", 1_000)));
        Script.Executor executor = script.register(2);
        script.submit(JobSpec.of(stage(2)).withPriority(1));

        executor.write(executor.launches());

        assertThat(byStage(executor.launches())).isEqualTo(Map.of(1L, 2L));
    }

    @Test
    void urgentJobDoesNotWaitForTheTurnOfAJobWhoseStageItNeeds() {
        Stage shared = stage(1).withInputs(List.of(Stage.Input.allToAll(stage(1))));
        script.submit(stage(100));
        Script.Job slow = script.submit(JobSpec.of(shared).withPriority(-1));
        Script.Job urgent = script.submit(JobSpec.of(stage(1).withInputs(List.of(Stage.Input.allToAll(shared))))
                .withPriority(1));
        Script.Executor executor = script.register(1);

        for (int task = 0; task < 3; task++) {
            executor.write(executor.launches());
        }

        assertThat(urgent.result).isNotNull();
        assertThat(slow.result).isNotNull();
    }

    @Test
    void successForAnUrgentJobEndsTheRunOfFailuresOfTheJobThatHadTheStage() {
        Stage shared = stage(1);
        List<Stage.Input> input = List.of(Stage.Input.allToAll(shared));
        Script.Executor first = script.register(1);
        Script.Job slow =
                script.submit(JobSpec.of(stage(1).withInputs(input)).withRetries(RetryOptions.DEFAULTS.withTries(2)));
        first.fail(first.launch());
        script.submit(JobSpec.of(stage(1).withInputs(input)).withPriority(1));
        first.write(first.launches());
        first.write(first.launches());

        first.preempt();
        Script.Executor second = script.register(1);
        second.fail(second.launch());

        assertThat(slow.failure).isNull();
    }

    @Test
    void smallerClusterLosesItsRequestsFirstAndThenItsLeastBusyExecutor() {
        Script.Executor busy = script.register(1);
        script.submit(stage(1));
        script.turn(() -> script.scheduler.resize(3, 3));
        script.register(1);
        assertThat(script.scheduler.cluster().pendingExecutors()).isEqualTo(1);

        script.turn(() -> script.scheduler.resize(1, 1));
        script.tick();

        assertThat(script.scheduler.cluster().pendingExecutors()).isZero();
        assertThat(script.scheduler.cluster().executors()).map(ExecutorInfo::id).containsExactly(busy.id);
    }
}
