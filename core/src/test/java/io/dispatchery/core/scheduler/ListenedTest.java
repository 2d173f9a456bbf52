package io.dispatchery.core.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message.Acknowledge;
import io.dispatchery.core.protocol.Message.Heartbeat;
import io.dispatchery.core.protocol.Message.KillTask;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Outcome;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The scheduler while someone listens. */
class ListenedTest {
    private final Script script = new Script(Map.of("executors", "1"), 1L << 30, true);
    private final Script.Executor executor = script.register(1);

    @Test
    void launchesWaitForAListenerThatIsBehindAndResumeAtTheAlarm() {
        script.behind = true;
        Script.Job job = script.submit(Script.stage(1));
        script.pass(Duration.ofMinutes(10));
        script.moment();
        assertThat(executor.launches()).isEmpty();
        assertThat(script.scheduler.explain(job.id)).contains("waiting for a listener");

        script.behind = false;
        script.moment();
        executor.succeed(executor.launches(), Duration.ofSeconds(1));
        assertThat(job.result).isNotNull();
    }

    @Test
    void heartbeatsCancelsDeadlinesAndStoppingGoOnWhileLaunchesWait() {
        Script.Job cancelled = script.submit(Script.stage(1));
        script.behind = true;
        Script.Job late = script.submit(JobSpec.of(Script.stage(1)).withDeadline(Duration.ofSeconds(1)));
        Script.Job stopped = script.submit(Script.stage(1));

        script.turn(() -> script.scheduler.receive(executor, new Heartbeat(0, Map.of())));
        assertThat(executor.take(Acknowledge.class)).hasSize(1);
        script.turn(() -> script.scheduler.cancel(cancelled.id));
        assertThat(executor.take(KillTask.class)).hasSize(1);
        script.pass(Duration.ofSeconds(2));
        assertThat(late.failure).contains("deadline", "waiting for a listener");
        script.turn(() -> script.scheduler.stopDriver("closed"));
        assertThat(stopped.failure).isEqualTo("closed");
    }

    @Test
    void outcomeThatCoversTwoLaunchesIsSharedBetweenTheirEvents() {
        script.submit(Script.stage(1_000));
        executor.succeed(executor.launches(), Duration.ofNanos(1_000));
        assertThat(executor.launches()).extracting(LaunchTask::count).containsExactly(1, 998);

        byte[][] results = new byte[999][];
        Arrays.fill(results, new byte[0]);
        Measurements sums = new Measurements(Map.of(Metric.RUN_NANOS, 999_050L), Map.of());
        executor.report(
                List.of(new Outcome(1, 999, new Ending.Succeeded(results, false, 0, List.of()), 999_050, sums)));

        assertThat(all(Event.RangeLaunched.class))
                .extracting(Event.RangeLaunched::count)
                .containsExactly(998);
        assertThat(all(Event.AttemptEnded.class).get(1).metrics().get(Metric.RUN_NANOS))
                .isEqualTo(1_001);
        assertThat(all(Event.RangeEnded.class)).singleElement().satisfies(range -> {
            assertThat(range.first().partition()).isEqualTo(2);
            assertThat(range.count()).isEqualTo(998);
            assertThat(range.sums().get(Metric.RUN_NANOS)).isEqualTo(998_049);
        });
    }

    private <E extends Event> List<E> all(Class<E> type) {
        return script.events.stream().filter(type::isInstance).map(type::cast).toList();
    }
}
