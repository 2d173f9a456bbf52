package io.dispatchery.core.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.block.Holder;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.DefineStage;
import io.dispatchery.core.protocol.Message.KillTask;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.Overdue;
import io.dispatchery.core.protocol.Message.RoundTrip;
import io.dispatchery.core.protocol.Message.StatusUpdate;
import io.dispatchery.core.protocol.Message.Suspension;
import io.dispatchery.core.protocol.Outcome;
import io.dispatchery.core.protocol.Pacing;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** When an executor of one slot reports, and how. A report reads as its outcomes: first id, count and ending. */
class ReportsTest implements ExecutorEffects {
    private static final Ending SUCCESS = new Ending.Succeeded(new byte[] {1}, false, 0, List.of());

    private final ExecutorControl control = new ExecutorControl(1, Settings.of(Map.of()), this);
    private final Queue<Assignment> running = new ArrayDeque<>();
    private final List<String> reports = new ArrayList<>();
    private final List<Outcome> outcomes = new ArrayList<>();
    private boolean alarmIsSet;
    private long nextId;
    private long now;

    @Test
    void quickSuccessesOfOneStageComeAsOneOutcome() {
        launch(0, 100, true);
        finish(100, SUCCESS, 1_000);

        assertThat(reports).containsExactly("0+100 Succeeded");
    }

    @Test
    void measuredAttemptsComeAsOneOutcomeOnlyIfTheyAreTinyAndAlike() {
        launch(0, 9, true);
        finish(2, SUCCESS, measured(1_000, 1, Map.of()));
        finish(1, SUCCESS, measured(99_999, 1, Map.of()));
        finish(2, SUCCESS, measured(1_000, 2, Map.of()));
        finish(2, SUCCESS, measured(100_000, 2, Map.of()));
        finish(2, SUCCESS, measured(1_000, 2, Map.of("own", 1L)));

        assertThat(outcomes)
                .extracting(Outcome::attemptId, Outcome::count, Outcome::metrics)
                .containsExactlyInAnyOrder(
                        tuple(0L, 3, measured(101_999, 3, Map.of())),
                        tuple(3L, 2, measured(2_000, 4, Map.of())),
                        tuple(5L, 1, measured(100_000, 2, Map.of())),
                        tuple(6L, 1, measured(100_000, 2, Map.of())),
                        tuple(7L, 1, measured(1_000, 2, Map.of("own", 1L))),
                        tuple(8L, 1, measured(1_000, 2, Map.of("own", 1L))));
    }

    private static Measurements measured(long runNanos, long records, Map<String, Long> custom) {
        return new Measurements(Map.of(Metric.RUN_NANOS, runNanos, Metric.RECORDS_IN, records), custom);
    }

    @Test
    void driverHearsInTimeToRefillTheQueue() {
        launch(0, 101, false);
        finish(101, SUCCESS, 1_000);

        assertThat(reports).containsExactly("0+50 Succeeded", "50+51 Succeeded");
    }

    @Test
    void failuresAreReportedAtOnce() {
        launch(0, 9, true);
        finish(2, SUCCESS, 1_000);
        finish(1, new Ending.Failed("", "", new byte[0], false), 1_000);

        assertThat(reports).containsExactly("2+1 Failed, 0+2 Succeeded");
    }

    @Test
    void successesBehindALongTaskOfTheirStageAreReportedAtTheAlarm() {
        launch(0, 9, true);
        finish(2, SUCCESS, 1_000);
        assertThat(reports).isEmpty();

        turn(control::alarm);

        assertThat(reports).containsExactly("0+2 Succeeded");
    }

    @Test
    void successBehindAnotherStageWaitsOnlyForTheAlarm() {
        launch(0, 1, true);
        launch(1, 1, true);
        finish(1, SUCCESS, 1_000);
        assertThat(reports).isEmpty();
        assertThat(alarmIsSet).isTrue();
        turn(control::alarm);

        assertThat(reports).containsExactly("0+1 Succeeded");
    }

    @Test
    void killTakesAnAttemptOutOfARangeAndLeavesTheRest() {
        launch(0, 6, true);

        turn(() -> control.receive(new KillTask(3)));
        finish(5, SUCCESS, 1_000);

        assertThat(reports).containsExactly("3+1 Killed", "0+3 Succeeded, 4+2 Succeeded");
    }

    @Test
    void queueIsGivenBackOnceItsOldestAttemptHasWaitedTooLongEvenIfItMoves() {
        launch(0, 10, true);
        now = Pacing.NEAR.maxWaitNanos();
        finish(2, SUCCESS, 1_000);
        launch(1, 2, true);
        turn(control::alarm);
        assertThat(reports).containsExactly("0+2 Succeeded");

        now++;
        turn(control::alarm);

        assertThat(reports).containsExactly("0+2 Succeeded", "3+7 Returned, 10+2 Returned");
        assertThat(running).hasSize(1);
    }

    @Test
    void farExecutorTellsItsRoundTripOnceAndKeepsItsQueueForLonger() {
        turn(() -> control.roundTripMeasured(0));
        turn(() -> control.roundTripMeasured(40_000_000));
        turn(() -> control.roundTripMeasured(40_000_000));
        launch(0, 10, true);

        now = 390_000_000;
        turn(control::alarm);
        assertThat(reports).containsExactly("round trip of 40000000");

        now++;
        turn(control::alarm);
        assertThat(reports).endsWith("1+9 Returned");
    }

    @Test
    void timeLimitLeavesOutTheWaitForASlot() {
        launch(0, 2, true, 100);
        now = 90;
        finish(1, SUCCESS, 90);
        now = 190;
        turn(control::alarm);
        turn(control::tick);
        assertThat(reports).containsExactly("0+1 Succeeded");

        now++;
        turn(control::tick);
        turn(control::tick);

        assertThat(reports).containsExactly("0+1 Succeeded", "1 Overdue");
    }

    @Test
    void suspendedAttemptLendsItsSlotAndGetsItBackBeforeTheQueue() {
        launch(0, 3, true);
        Assignment first = running.remove();

        turn(() -> control.suspend(first));
        turn(() -> control.resume(first, () -> reports.add("granted")));
        assertThat(reports).containsExactly("0 suspended", "0 resuming");
        finish(1, SUCCESS, 1_000);

        assertThat(reports).endsWith("granted");
        assertThat(running).isEmpty();
    }

    @Test
    void attemptThatCannotWaitResumesBeyondTheSlotsAndHoldsTheQueueBack() {
        launch(0, 3, true);
        Assignment first = running.remove();
        turn(() -> control.suspend(first));
        turn(() -> control.resume(first, () -> reports.add("granted")));

        turn(() -> control.resumeNow(first));
        assertThat(reports).endsWith("granted");
        finish(1, SUCCESS, 1_000);
        assertThat(running).isEmpty();

        running.add(first);
        finish(1, SUCCESS, 1_000);
        assertThat(running).hasSize(1);
    }

    private void launch(long stageId, int count, boolean last) {
        launch(stageId, count, last, 0);
    }

    private void launch(long stageId, int count, boolean last, long timeLimit) {
        turn(() -> {
            control.receive(new DefineStage(stageId, 0, "kind", new byte[0], count, 1, 1 << 20, 0, false));
            control.receive(new LaunchTask(
                    0, Map.of(), stageId, nextId, 0, count, 0, List.of(), Map.of(), Map.of(), timeLimit, true, last));
        });
        nextId += count;
    }

    private void finish(int count, Ending ending, long runNanos) {
        finish(count, ending, runNanos, Measurements.NONE);
    }

    private void finish(int count, Ending ending, Measurements metrics) {
        finish(count, ending, metrics.get(Metric.RUN_NANOS), metrics);
    }

    private void finish(int count, Ending ending, long runNanos, Measurements metrics) {
        for (int i = 0; i < count; i++) {
            Assignment attempt = running.remove();
            Outcome outcome = new Outcome(attempt.attemptId(), ending, runNanos, metrics);
            turn(() -> control.finished(attempt, outcome));
        }
    }

    private void turn(Runnable event) {
        event.run();
        control.endTurn();
    }

    @Override
    public void send(Message message) {
        if (message instanceof Suspension change) {
            reports.add(change.attemptId() + (change.suspended() ? " suspended" : " resuming"));
            return;
        }
        if (message instanceof RoundTrip trip) {
            reports.add("round trip of " + trip.nanos());
            return;
        }
        if (message instanceof Overdue overdue) {
            reports.add(overdue.attemptId() + " Overdue");
            return;
        }
        outcomes.addAll(((StatusUpdate) message).outcomes());
        reports.add(((StatusUpdate) message)
                .outcomes().stream()
                        .map(outcome -> outcome.attemptId() + "+" + outcome.count() + " "
                                + outcome.ending().getClass().getSimpleName())
                        .collect(Collectors.joining(", ")));
    }

    @Override
    public RunningAttempt start(Assignment assignment, boolean measure) {
        running.add(assignment);
        return null;
    }

    @Override
    public void setAlarm(long nanos) {
        alarmIsSet = true;
    }

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public long usedMemoryBytes() {
        return 0;
    }

    @Override
    public void releaseStage(long stageId) {}

    @Override
    public void removeBlocks(long stageId) {}

    @Override
    public void removeBlock(BlockId block) {}

    @Override
    public void copyBlocks(Holder from, List<BlockId> blocks) {}

    @Override
    public void releaseBroadcast(long broadcastId) {}

    @Override
    public void releaseLoader(long loaderId) {}

    @Override
    public void releaseResident(long attemptId) {}

    @Override
    public void stop(String reason, boolean orderly) {}
}
