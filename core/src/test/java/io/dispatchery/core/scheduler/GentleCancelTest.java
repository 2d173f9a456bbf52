package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.stage;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message.KillTask;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.Overdue;
import io.dispatchery.core.protocol.Message.RecallTask;
import io.dispatchery.core.protocol.Message.ReleaseBlocks;
import io.dispatchery.core.protocol.Message.TaskStarted;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** A cancellation that lets running attempts finish, and what a job's observer hears of its attempts. */
class GentleCancelTest {
    private final Script script = new Script(Map.of("executors", "1"));
    private final Script.Executor executor = script.register(1);

    private LaunchTask cancelWhileLaunched(Script.Job job) {
        LaunchTask launch = executor.launch();
        script.turn(() -> script.scheduler.cancelGently(job.id));
        assertThat(job.failure).isEqualTo("cancelled");
        return launch;
    }

    @Test
    void attemptThatHasStartedRunsOnAndIsNotRetried() {
        Script.Job job = script.submit(stage(2));
        LaunchTask launch = cancelWhileLaunched(job);
        assertThat(executor.take(RecallTask.class)).containsExactly(new RecallTask(launch.firstAttemptId()));

        script.turn(() -> script.scheduler.receive(executor, new TaskStarted(launch.firstAttemptId())));
        script.pass(Duration.ofMinutes(5));
        assertThat(job.started).isTrue();
        assertThat(job.stopped).isFalse();
        assertThat(executor.take(KillTask.class)).isEmpty();

        executor.fail(launch);
        assertThat(job.stopped).isTrue();
        assertThat(executor.launches()).isEmpty();
        assertThat(script.scheduler.isEmpty()).isTrue();
    }

    @Test
    void attemptThatIsGivenBackNeverStarted() {
        Script.Job job = script.submit(stage(1));

        executor.end(cancelWhileLaunched(job), new Ending.Returned());

        assertThat(job.stopped).isTrue();
        assertThat(job.started).isFalse();
        assertThat(executor.launches()).isEmpty();
    }

    @Test
    void attemptThatIsLostMayHaveStarted() {
        Script.Job job = script.submit(stage(1));
        cancelWhileLaunched(job);

        executor.crash();

        assertThat(job.stopped).isTrue();
        assertThat(job.started).isTrue();
    }

    @Test
    void attemptKeepsItsInputsUntilItEnds() {
        Script.Job job = script.submit(stage(1).withInputs(List.of(Stage.Input.allToAll(stage(1)))));
        executor.write(executor.launches());
        LaunchTask reader = cancelWhileLaunched(job);
        script.tick();
        assertThat(executor.take(ReleaseBlocks.class)).isEmpty();

        executor.succeed(List.of(reader), Duration.ofSeconds(1));
        script.tick();

        assertThat(executor.take(ReleaseBlocks.class)).isNotEmpty();
        assertThat(script.scheduler.isEmpty()).isTrue();
    }

    @Test
    void laterKillReachesTheAttempt() {
        Script.Job job = script.submit(stage(1));
        LaunchTask launch = cancelWhileLaunched(job);

        script.turn(() -> script.scheduler.cancel(job.id));
        script.turn(() -> script.scheduler.cancel(job.id));

        assertThat(executor.take(KillTask.class)).containsExactly(new KillTask(launch.firstAttemptId()));
        assertThat(job.stopped).isFalse();
    }

    @Test
    void attemptThatRunsOnCanBeFollowedUntilItEnds() {
        LaunchTask launch = cancelWhileLaunched(script.submit(stage(1)));
        AtomicBoolean over = new AtomicBoolean();

        assertThat(script.scheduler.follow(executor.id, launch.firstAttemptId(), () -> over.set(true)))
                .isPresent();
        assertThat(over).isFalse();
        executor.fail(launch);
        assertThat(over).isTrue();
    }

    @Test
    void deadlineStillHolds() {
        cancelWhileLaunched(script.submit(JobSpec.of(stage(1)).withDeadline(Duration.ofSeconds(1))));

        script.pass(Duration.ofSeconds(2));

        assertThat(executor.take(KillTask.class)).hasSize(1);
    }

    @Test
    void timeLimitStillHolds() {
        LaunchTask launch = cancelWhileLaunched(script.submit(stage(1)));

        script.turn(() -> script.scheduler.receive(executor, new Overdue(launch.firstAttemptId())));

        assertThat(executor.take(KillTask.class)).hasSize(1);
    }

    @Test
    void gangIsKilled() {
        cancelWhileLaunched(script.submit(stage(1).withNeeds(Needs.ONE_CORE.asGang())));

        assertThat(executor.take(KillTask.class)).hasSize(1);
    }
}
