package io.dispatchery.core.scheduler;

import static io.dispatchery.core.scheduler.Script.stage;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.core.protocol.Message.LaunchTask;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A partition runs on a host that it prefers if that has room. A scripted executor's host is its id. */
class PreferredHostsTest {
    private final Script script = new Script(Map.of("executors", "2"));
    private final Script.Executor first = script.register(1);
    private final Script.Executor second = script.register(1);

    @Test
    void onlyPartitionGoesToItsHostAndNotToTheFirstWithRoom() {
        script.submit(stage(1).withPreferredHosts(List.of(List.of("elsewhere", "2"))));

        assertThat(first.launches()).isEmpty();
        assertThat(second.launches()).hasSize(1);
    }

    @Test
    void executorTakesItsOwnPartitionsFirstAndThenAnyOther() {
        List<String> both = List.of("1", "2");
        Script.Job job = script.submit(
                stage(5).withPreferredHosts(List.of(List.of("2"), List.of("2"), both, List.of(), List.of("1"))));
        LaunchTask held = second.launch();
        assertThat(held.firstPartition()).isZero();

        for (int expected : List.of(2, 4, 3, 1)) {
            LaunchTask launch = first.launch();
            assertThat(launch.firstPartition()).isEqualTo(expected);
            first.write(List.of(launch));
        }
        second.write(List.of(held));

        assertThat(second.launches()).as("a partition with two hosts runs once").isEmpty();
        assertThat(job.result).isNotNull();
    }
}
