package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.stage;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message.DefineStage;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.ReleaseStage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What runs for a job, when, and what comes back. */
class PlanningTest {
    private final Script script = new Script(Map.of("executors", "1"));
    private final Script.Executor executor = script.register(4);

    private static Stage reading(Stage input) {
        return stage(input.partitions()).withInputs(List.of(Stage.Input.oneToOne(input, 0)));
    }

    @Test
    void stageThatWasDroppedWhileItWaitedRunsWhenItIsNeededAgain() {
        Script cluster = new Script(Map.of("executors", "2"));
        Script.Executor narrow = cluster.register(1);
        Script.Executor wide = cluster.register(2);
        Stage source = stage(1).withNeeds(Needs.ONE_CORE.withCores(2));
        Stage middle = stage(1).withInputs(List.of(Stage.Input.allToAll(source)));
        Script.Job job = cluster.submit(
                stage(1).withInputs(List.of(Stage.Input.allToAll(middle))).withNeeds(Needs.ONE_CORE.withCores(3)));
        wide.write(wide.launches());
        wide.preempt();
        narrow.write(List.of(narrow.launch()));
        narrow.preempt();

        Script.Executor widest = cluster.register(3);
        for (int stages = 0; stages < 3; stages++) {
            widest.write(List.of(widest.launch()));
        }

        assertThat(job.result).isNotNull();
    }

    @Test
    void partitionRunsAsSoonAsItsOwnInputIsThere() {
        Stage cache = stage(2);
        script.retain(cache);
        script.submit(reading(cache));
        executor.write(executor.launches().subList(0, 1));
        assertThat(executor.launch().firstPartition()).isZero();

        Script.Job first = script.submit(JobSpec.of(reading(cache)).firstPartitions(1));
        executor.write(executor.launches());

        assertThat(first.result).isNotNull();
    }

    @Test
    void jobThatWaitsForAnothersStageNamesThatJob() {
        Stage shared = reading(stage(1));
        Script.Job owner = script.submit(shared);

        Script.Job later = script.submit(reading(shared));

        assertThat(script.scheduler.explain(later.id)).endsWith("which runs for job " + owner.id);
        assertThat(script.scheduler.explain(owner.id)).startsWith("running");
    }

    @Test
    void executorHoldsOnlyAFewOfTheStagesThatHaveRunAheadAndWait() {
        Stage last = stage(1);
        for (int round = 0; round < 30; round++) {
            Stage half = Stage.of(Script.KIND, new byte[1 << 20], 2).withInputs(List.of(Stage.Input.oneToOne(last, 0)));
            last = stage(1).withInputs(List.of(Stage.Input.allToAll(half)));
        }
        Script.Job job = script.submit(last);
        List<LaunchTask> launches = executor.launches();
        List<LaunchTask> source = launches.subList(0, 1);

        for (launches = launches.subList(1, launches.size()); !launches.isEmpty(); launches = executor.launches()) {
            executor.write(launches);
        }
        script.tick();
        int defined = executor.take(DefineStage.class).size();
        assertThat(defined).isEqualTo(31);
        assertThat(defined - executor.take(ReleaseStage.class).size()).isEqualTo(5);

        for (launches = source; !launches.isEmpty(); launches = executor.launches()) {
            executor.write(launches);
        }
        assertThat(job.result).isNotNull();
    }

    @Test
    void launchCarriesOnlyTheInputsOfItsOwnPartitions() {
        List<Stage.Input> inputs = IntStream.range(0, 4)
                .mapToObj(offset -> Stage.Input.oneToOne(stage(1), offset))
                .toList();
        script.submit(stage(4).withInputs(inputs));

        executor.write(executor.launches());

        assertThat(executor.launches())
                .hasSize(4)
                .allSatisfy(launch -> assertThat(launch.oneToOneInputs()).containsOnlyKeys(launch.firstPartition()));
    }

    @Test
    void resultsAreAskedOnlyOfALastStageWhichRunsAgainIfItHadNone() {
        Stage kept = stage(1);
        script.retain(kept);
        script.submit(reading(kept));
        LaunchTask asInput = executor.launch();
        executor.end(asInput, new Ending.Succeeded((byte[]) null, true, 1, List.of()));
        executor.write(executor.launches());

        Script.Job job = script.submit(kept);
        LaunchTask asLast = executor.launch();
        executor.end(asLast, new Ending.Succeeded(new byte[] {7}, true, 1, List.of()));

        assertThat(asInput.wantsResults()).isFalse();
        assertThat(asLast.wantsResults()).isTrue();
        assertThat(job.result.results()).containsExactly(new byte[] {7});
    }

    @Test
    void stageTooLargeForTheHeapIsRefusedAndItsFirstPartitionsStillRun() {
        Stage huge = reading(stage(Stage.MAX_PARTITIONS));

        Script.Job whole = script.submit(huge);
        Script.Job first = script.submit(JobSpec.of(huge).firstPartitions(1));
        executor.write(executor.launches());
        executor.write(executor.launches());

        assertThat(whole.failure).contains("20000000 tasks", "fewer partitions", "larger heap");
        assertThat(first.result.results()).hasSize(1);
        assertThat(script.scheduler.isEmpty()).isTrue();
    }

    @Test
    void cachesCountAgainstTheHeapUntilTheyAreReleasedAndLeaveRoomForSmallJobs() {
        Script small = new Script(Map.of("executors", "1"), 400_000);
        Script.Executor wide = small.register(2_000);
        Stage cache = stage(2_000);
        small.retain(cache);
        small.submit(cache);
        wide.succeed(wide.launches(), Duration.ofSeconds(1));

        assertThat(small.submit(stage(1_001)).failure).contains("caches have 2000", "uncache");
        assertThat(small.submit(stage(10)).failure).isNull();
        small.turn(() -> small.scheduler.release(cache));
        assertThat(small.submit(stage(1_001)).failure).isNull();
    }

    @Test
    void taskThatWouldNotFitItsExecutorsHeapIsRefusedUnsent() {
        Script.Job job = script.submit(stage(1).withArguments(List.of(new byte[5 << 20])));

        assertThat(job.failure).contains("5 MiB", "12 MiB", "more partitions", "executor.memory");
        assertThat(executor.launches()).isEmpty();
    }

    @Test
    void argumentThatCannotBeReadFailsOnlyItsJob() {
        Script.Job broken = script.submit(stage(2).withArguments(partition -> {
            throw new IllegalStateException("its file is gone");
        }));
        Script.Job other = script.submit(stage(1));
        executor.write(executor.launches());

        assertThat(broken.failure).contains("could not be sent", "its file is gone");
        assertThat(other.result).isNotNull();
    }

    @Test
    void slotlessTaskStartsBehindJobsThatWaitForSlots() {
        script.submit(stage(10));
        script.submit(stage(1).withNeeds(Needs.ONE_CORE.withCores(2)));
        executor.launches();

        script.submit(stage(1).withNeeds(Needs.ONE_CORE.withCores(0)));

        assertThat(executor.launches()).hasSize(1);
    }

    @Test
    void updatesComeWithEveryJobUntilTheyAreAcknowledgedAndAgainOnceTheyChange() {
        Stage cache = stage(1);
        script.retain(cache);
        Ending counting = new Ending.Succeeded(new byte[0], true, 1, List.of(new JobResult.Update(5, new byte[1])));
        Script.Job first = script.submit(reading(cache));
        executor.end(executor.launch(), counting);
        executor.write(executor.launches());
        Script.Job second = script.submit(reading(cache));
        executor.write(executor.launches());
        script.turn(() -> script.scheduler.acknowledge(first.result.updates()));
        Script.Job third = script.submit(reading(cache));
        executor.write(executor.launches());

        executor.crash();
        Script.Executor next = script.register(1);
        Script.Job fourth = script.submit(reading(cache));
        next.end(next.launch(), counting);
        next.write(next.launches());

        assertThat(List.of(first, second, third, fourth))
                .map(job -> job.result.updates().stream()
                        .map(JobResult.StageUpdates::edition)
                        .toList())
                .containsExactly(List.of(0L), List.of(1L), List.of(), List.of(2L));
    }
}
