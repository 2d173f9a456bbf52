package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.stage;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.Stage;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.RoundTrip;
import io.dispatchery.core.protocol.Outcome;
import io.dispatchery.core.protocol.Pacing;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where small tasks go, and what happens when they turn out not to be small. */
class SmallWorkTest {
    private static final Duration TINY = Duration.ofNanos(5_000);

    private final Script script = new Script(Map.of("executors", "2"));
    private final Script.Executor first = script.register(1);
    private final Script.Executor second = script.register(1);

    private void runOnce(int partitions, Duration each) {
        runOnce(stage(partitions), each);
    }

    private void runOnce(Stage stage, Duration each) {
        Script.Job job = script.submit(stage);
        for (int round = 0; round < stage.partitions(); round++) {
            first.succeed(first.launches(), each);
            second.succeed(second.launches(), each);
        }
        assertThat(job.result).isNotNull();
    }

    @Test
    void stageWithNoPrecedentIsSpreadAndQueuesNothing() {
        script.submit(stage(8));

        assertThat(first.launches()).map(LaunchTask::count).containsExactly(1);
        assertThat(second.launches()).map(LaunchTask::count).containsExactly(1);
    }

    @Test
    void stageLikeALongOneIsSpread() {
        runOnce(4, Duration.ofSeconds(1));
        script.submit(stage(4));

        assertThat(first.launches()).map(LaunchTask::count).containsExactly(1);
        assertThat(second.launches()).map(LaunchTask::count).containsExactly(1);
    }

    @Test
    void stageLikeABriefOneRunsWholeOnOneExecutor() {
        runOnce(4, TINY);
        Script.Job job = script.submit(stage(4));

        List<LaunchTask> launches = first.launches();
        assertThat(launches).map(LaunchTask::count).containsExactly(4);
        first.succeed(launches, TINY);

        assertThat(job.result.results()).map(result -> (int) result[0]).containsExactly(0, 1, 2, 3);
        assertThat(second.launches()).isEmpty();
    }

    @Test
    void queueBehindATaskThatWasWronglyTakenForBriefMovesToAnIdleExecutor() {
        runOnce(4, TINY);
        script.submit(stage(4));
        LaunchTask whole = first.launches().get(0);

        first.report(List.of(Outcome.unstarted(whole.firstAttemptId() + 1, 3, new Ending.Returned())));

        assertThat(second.launches()).map(LaunchTask::count).containsExactly(1);
        assertThat(first.launches()).isEmpty();
    }

    @Test
    void stageWithOtherCodeGetsNoGuessThoughItsPayloadIsAsLong() {
        runOnce(Stage.of(Script.KIND, new byte[] {1}, 4), TINY);

        script.submit(Stage.of(Script.KIND, new byte[] {2}, 4));

        assertThat(first.launches()).map(LaunchTask::count).containsExactly(1);
        assertThat(second.launches()).map(LaunchTask::count).containsExactly(1);
    }

    @Test
    void stageWithTheSameCodeIdGetsAGuessThoughItCapturesOtherValues() {
        runOnce(Stage.of(Script.KIND, new byte[] {1}, 4).withCodeId(7), TINY);

        script.submit(Stage.of(Script.KIND, new byte[] {2, 3}, 4).withCodeId(7));

        assertThat(first.launches()).map(LaunchTask::count).containsExactly(4);
    }

    @Test
    void queueIsBoundedByBytesHoweverTinyItsTasksAreTakenToBe() {
        runOnce(64, TINY);

        script.submit(stage(64).withArguments(Collections.nCopies(64, new byte[300_000])));
        script.moment();

        assertThat(first.launches().stream().mapToInt(LaunchTask::count).sum()).isEqualTo(4);
        assertThat(second.launches().stream().mapToInt(LaunchTask::count).sum()).isEqualTo(4);
    }

    @Test
    void queueHoldsWhatTheMeasuredRunTimeAllows() {
        script.submit(stage(1_000));

        first.succeed(first.launches(), Duration.ofNanos(Pacing.NEAR.queueNanos() / 20));

        assertThat(first.launches().stream().mapToInt(LaunchTask::count).sum()).isEqualTo(20);
    }

    private void measure(Script.Executor executor, int roundTripMillis) {
        script.turn(() -> script.scheduler.receive(executor, new RoundTrip(roundTripMillis * 1_000_000L)));
    }

    @ParameterizedTest
    @CsvSource({"40, 1, 130, 10", "40, 26, 5, 1", "40, 66, 1, 1", "5000, 1, 910, 10"})
    void queueFollowsTheRoundTripOfItsOwnExecutor(int roundTripMillis, int taskMillis, int onFar, int onNear) {
        measure(first, roundTripMillis);
        script.submit(stage(10_000));

        first.succeed(first.launches(), Duration.ofMillis(taskMillis));
        second.succeed(second.launches(), Duration.ofMillis(taskMillis));

        assertThat(first.launches().stream().mapToInt(LaunchTask::count).sum()).isEqualTo(onFar);
        assertThat(second.launches().stream().mapToInt(LaunchTask::count).sum()).isEqualTo(onNear);
    }

    @Test
    void queueShrinksWithTheRoundTrip() {
        measure(first, 40);
        measure(first, 0);
        script.submit(stage(1_000));

        first.succeed(first.launches(), Duration.ofMillis(1));

        assertThat(first.launches().stream().mapToInt(LaunchTask::count).sum()).isEqualTo(10);
    }

    @Test
    void launchesThatWaitForAReportGoOutAtTheAlarm() {
        runOnce(1, TINY);
        script.submit(stage(1));
        script.submit(stage(1));
        assertThat(first.launches()).hasSize(1);

        script.moment();

        assertThat(first.launches()).hasSize(1);
    }

    @Test
    void executorThatGaveItsQueueBackGetsNoMoreUntilItHasMovedOn() {
        runOnce(1_000, TINY);
        script.submit(stage(1_000));
        LaunchTask queued = first.launches().get(1);
        first.report(List.of(Outcome.unstarted(queued.firstAttemptId(), queued.count(), new Ending.Returned())));
        second.succeed(second.launches(), TINY);

        assertThat(first.launches()).isEmpty();
        assertThat(second.launches().stream().mapToInt(LaunchTask::count).sum()).isEqualTo(queued.count());
    }

    @Test
    void tinyJobsThatComeTogetherGoOutWithTheAnswerToOneReport() {
        runOnce(1, TINY);
        for (int job = 0; job < 5; job++) {
            script.submit(stage(1));
        }

        List<LaunchTask> alone = first.launches();
        assertThat(alone).hasSize(1);
        first.succeed(alone, TINY);

        assertThat(first.launches()).hasSize(4);
        assertThat(second.launches()).isEmpty();
    }

    @Test
    void tinyJobDoesNotJoinAnExecutorThatRunsSomethingUnknown() {
        runOnce(1, TINY);
        script.submit(Stage.of(Script.KIND, new byte[7], 1));
        script.submit(stage(1));

        assertThat(first.launches()).hasSize(1);
        assertThat(second.launches()).hasSize(1);
    }
}
