package io.dispatchery.testkit.simulator;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.RetryOptions;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.scheduler.environment.JobObserver;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RefereeTest {
    private static final Needs GANG = Needs.ONE_CORE.asGang();
    private static final String TRIES_SPENT = "task 0 of stage \"0\" failed 2 times";

    private final ExecutorInfo executor =
            new ExecutorInfo("1", "", "", 0, 2, 0, Map.of(Program.GPU, List.of("0")), Map.of(), "");
    private final List<Program> programs = new ArrayList<>();
    private final Referee referee =
            new Referee(new World(0), Scenario.plain(1), programs, () -> List.of(executor), () -> false);

    private final List<Event> events = new ArrayList<>();
    private long nextId;

    private void giveUpOn(int partitions, Needs needs) {
        Stage stage = Stage.of(Program.KIND, new byte[0], partitions).withNeeds(needs);
        fail(referee.submitted(0, JobSpec.of(stage), result -> {}), "see the setting placement.timeout");
    }

    private void fail(JobObserver job, String reason) {
        job.failed(JobFailure.of(reason));
        events.add(new Event.JobEnded(Instant.EPOCH, 0, JobStatus.FAILED, reason, ""));
        referee.hear(events);
        events.clear();
    }

    /** Starts a job of two tasks, with two tries each. */
    private JobObserver start() {
        Stage stage = Program.stageFor(0, 2);
        programs.add(Program.plain(0, stage, 1));
        events.add(new Event.StageStarted(Instant.EPOCH, 0, new StageInfo(0, "0", Program.KIND, 2, List.of()), 2));
        return referee.submitted(0, JobSpec.of(stage).withRetries(RetryOptions.DEFAULTS.withTries(2)), result -> {});
    }

    private void attempt(int partition, String executorId, AttemptStatus status) {
        AttemptInfo attempt = new AttemptInfo(nextId++, 0, 0, partition, 0, executorId, AttemptInfo.Purpose.FIRST);
        events.add(new Event.AttemptLaunched(Instant.EPOCH, attempt));
        events.add(new Event.AttemptEnded(Instant.EPOCH, attempt, status, "", Measurements.NONE));
    }

    private void throwIn(int partition, String lostPeer) {
        referee.attempts.threw(nextId, lostPeer);
        attempt(partition, "1", AttemptStatus.FAILED);
    }

    private void crashUnder(int partition, String executorId) {
        referee.harmed(executorId, Fate.Harm.CRASHED);
        attempt(partition, executorId, AttemptStatus.EXECUTOR_LOST);
    }

    private void assertUnjustified(JobObserver job, String reason) {
        assertThatThrownBy(() -> fail(job, reason)).hasMessageContaining("no good reason");
    }

    @Test
    void throwAndDeathOfASuspectSpendTwoTries() {
        JobObserver job = start();
        throwIn(0, "");
        crashUnder(0, "2");
        crashUnder(0, "3");
        assertThatNoException().isThrownBy(() -> fail(job, TRIES_SPENT));
    }

    @Test
    void firstDeathSpendsNoTry() {
        JobObserver job = start();
        throwIn(0, "");
        crashUnder(0, "2");
        assertUnjustified(job, TRIES_SPENT);
    }

    @Test
    void failureOfAnotherTaskSpendsNoTry() {
        JobObserver job = start();
        throwIn(0, "");
        throwIn(1, "");
        assertUnjustified(job, TRIES_SPENT);
    }

    @Test
    void failureForALostPeerSpendsNoTry() {
        JobObserver job = start();
        throwIn(0, "");
        throwIn(0, "2");
        assertUnjustified(job, TRIES_SPENT);
    }

    @Test
    void preemptionSpendsNoRecomputation() {
        JobObserver job = start();
        referee.harmed("2", Fate.Harm.TAKEN_AWAY);
        for (int loss = 0; loss < 5; loss++) {
            referee.errors.recordOf(new Task(0, 0)).stored(referee.errors.fateOf("2"));
        }
        assertUnjustified(job, "the output of task 0 of stage \"0\" was lost 5 times");
    }

    @Test
    void gangThatFitsMayNotBeGivenUp() {
        assertThatThrownBy(() -> giveUpOn(2, GANG)).hasMessageContaining("no good reason");
    }

    @Test
    void wideTaskThatFitsMayNotBeGivenUp() {
        assertThatThrownBy(() -> giveUpOn(5, Needs.ONE_CORE.withCores(2))).hasMessageContaining("no good reason");
    }

    @Test
    void stageThatDoesNotFitMayBeGivenUp() {
        giveUpOn(3, GANG);
        giveUpOn(2, GANG.withResource(Program.GPU, 1));
        giveUpOn(1, Needs.ONE_CORE.withCores(3));
        giveUpOn(1, Needs.ONE_CORE.withLabel("zone", "none"));
    }

    @Test
    void executorThatWasGivenNoticeHasNoRoom() {
        referee.harmed("1", Fate.Harm.GIVEN_NOTICE);
        giveUpOn(2, GANG);
    }
}
