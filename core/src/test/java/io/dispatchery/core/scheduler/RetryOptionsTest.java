package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.stage;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.RetryOptions;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.protocol.Message.KillTask;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.Overdue;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A job's own tries, back-off and time limit. */
class RetryOptionsTest {
    private final Script script = new Script(Map.of("executors", "1"));
    private final Script.Executor executor = script.register(2);

    @Test
    void backOffDoublesUpToSixtyFourTimesItself() {
        RetryOptions options = RetryOptions.DEFAULTS.withTries(9).withBackoff(Duration.ofSeconds(1));
        Script.Job job = script.submit(JobSpec.of(stage(1)).withRetries(options));

        for (int seconds : new int[] {1, 2, 4, 8, 16, 32, 64, 64}) {
            executor.fail(executor.launch());
            script.pass(Duration.ofSeconds(seconds));
            assertThat(executor.launches()).isEmpty();
            assertThat(script.scheduler.explain(job.id)).contains("back-off");
            script.tick();
        }
        executor.fail(executor.launch());

        assertThat(job.failure).contains("failed 9 times");
    }

    @Test
    void jobWithFewerTriesDoesNotTakeAlongOneThatSharesItsStage() {
        Stage shared = stage(1);
        Script.Job strict = script.submit(JobSpec.of(shared).withRetries(RetryOptions.DEFAULTS.withTries(1)));
        Script.Job patient = script.submit(shared);

        executor.fail(executor.launch());
        executor.write(executor.launches());

        assertThat(strict.failure).contains("it threw");
        assertThat(patient.result).isNotNull();
    }

    @Test
    void overdueAttemptIsKilledAndCountsAsATry() {
        RetryOptions options = RetryOptions.DEFAULTS.withTries(2).withAttemptTimeout(Duration.ofSeconds(3));
        Script.Job job = script.submit(JobSpec.of(stage(1)).withRetries(options));

        for (int tries = 0; tries < 2; tries++) {
            LaunchTask launch = executor.launch();
            assertThat(launch.timeLimitNanos()).isEqualTo(3_000_000_000L);
            script.turn(() -> script.scheduler.receive(executor, new Overdue(launch.firstAttemptId())));
            assertThat(executor.take(KillTask.class)).containsExactly(new KillTask(launch.firstAttemptId()));
        }

        assertThat(job.failure).contains("failed 2 times", "attemptTimeout of 3 s");
        assertThat(job.timedOut).isTrue();
    }
}
