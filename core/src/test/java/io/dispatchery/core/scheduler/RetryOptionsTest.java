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

    private static JobSpec limited(Stage stage, Duration timeout, int tries) {
        return JobSpec.of(stage)
                .withRetries(RetryOptions.DEFAULTS.withAttemptTimeout(timeout).withTries(tries));
    }

    @Test
    void jobDoesNotFailByTheShorterTimeoutOfOneThatSharesItsStage() {
        Stage shared = stage(1);
        Script.Job hasty = script.submit(limited(shared, Duration.ofSeconds(1), 1));
        Script.Job patient = script.submit(limited(shared, Duration.ofHours(1), 1));

        long attempt = executor.launch().firstAttemptId();
        script.turn(() -> script.scheduler.receive(executor, new Overdue(attempt)));

        assertThat(hasty.timedOut).isTrue();
        assertThat(patient.failure).isNull();
        assertThat(executor.launch().timeLimitNanos())
                .isEqualTo(Duration.ofHours(1).toNanos());
    }

    @Test
    void jobThatWaitsForAKilledTaskSaysSoAndTheExecutorsEndIsLogged() {
        Script one = new Script(Map.of("executors", "1"));
        one.register(1);
        Script.Job cancelled = one.submit(stage(1).named("regex"));
        one.turn(() -> one.scheduler.cancel(cancelled.id));
        Script.Job next = one.submit(stage(1));

        one.pass(Duration.ofSeconds(2));
        assertThat(one.scheduler.explain(next.id)).contains("task 0 of stage \"regex\" was killed, and has yet to end");

        one.pass(Duration.ofSeconds(10));
        assertThat(one.log).anyMatch(line -> line.contains("is replaced") && line.contains("ignored its kill"));
    }

    @Test
    void taskThatIsStuckInTheDriversJvmGetsNoSecondSlot() {
        Script local = new Script(Map.of("executors", "1"));
        Script.Executor embedded = local.register(4, true);
        Script.Job job = local.submit(limited(stage(1), Duration.ofSeconds(1), 4));

        long attempt = embedded.launch().firstAttemptId();
        local.turn(() -> local.scheduler.receive(embedded, new Overdue(attempt)));
        local.pass(Duration.ofSeconds(11));

        assertThat(embedded.launches()).isEmpty();
        assertThat(job.failure).contains("ignores its kill", "attemptTimeout of 1 s");
        assertThat(job.timedOut).isTrue();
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
