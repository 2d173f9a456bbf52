package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.stage;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.Stage;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Where the tasks that read a cache go. One executor holds three of its partitions, and the other holds one. */
class CachedInputTest {
    private final Script script = new Script(Map.of("executors", "2"));
    private final Script.Executor holder = script.register(1);
    private final Script.Executor other = script.register(1);
    private Script.Job job;
    private LaunchTask running;

    @BeforeEach
    void fillCacheAndStartToReadIt() {
        Stage cache = stage(4);
        script.retain(cache);
        script.submit(stage(1).withInputs(List.of(Stage.Input.allToAll(cache))).withCodeId(1));
        for (int partition = 0; partition < 3; partition++) {
            holder.write(holder.launches());
        }
        other.write(other.launches());
        holder.write(holder.launches());
        other.write(other.launches());
        job = script.submit(
                stage(4).withInputs(List.of(Stage.Input.oneToOne(cache, 0))).withCodeId(2));
        running = holder.launch();
    }

    @Test
    void onlyTheShortTaskThatWouldBeNextWaitsForTheHolder() {
        other.succeed(other.launches(), Duration.ofMillis(12));
        script.moment();

        assertThat(holder.launches()).map(LaunchTask::firstPartition).containsExactly(2);
        assertThat(other.launches()).map(LaunchTask::firstPartition).containsExactly(3);
    }

    @Test
    void executorQueuesNoTaskWhoseInputIsElsewhere() {
        other.succeed(other.launches(), Duration.ofMillis(1));
        script.moment();

        assertThat(other.launches()).map(LaunchTask::count).containsExactly(1);
    }

    @Test
    void longTaskTakesAnyFreeSlot() {
        other.succeed(other.launches(), Duration.ofMillis(100));
        script.moment();

        assertThat(holder.launches()).isEmpty();
        assertThat(other.launch().firstPartition()).isEqualTo(2);
    }

    @Test
    void taskThatTheHolderGivesBackRunsElsewhere() {
        other.succeed(other.launches(), Duration.ofMillis(12));
        script.moment();
        other.succeed(other.launches(), Duration.ofMillis(12));

        holder.report(List.of(Outcome.unstarted(holder.launch().firstAttemptId(), 1, new Ending.Returned())));

        LaunchTask moved = other.launch();
        assertThat(moved.firstPartition()).isEqualTo(2);
        other.write(List.of(moved));
        holder.write(List.of(running));
        assertThat(job.result).isNotNull();
    }
}
