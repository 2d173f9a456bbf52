package io.dispatchery.console.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.console.Script;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the console shows of attempts that it hears by the range. */
class RangesTest {
    private final WebConsole console = WebConsole.live(Settings.of(Map.of()));
    private final Client client = new Client(console.address());
    private final Script script = new Script(console.listener());

    @AfterEach
    void close() {
        console.close();
    }

    @Test
    void whatIsLeftOfALaunchStillRuns() throws Exception {
        launch(10, AttemptInfo.Purpose.FIRST);
        succeed(1, 7, 10, AttemptInfo.Purpose.FIRST);

        JsonNode stage = client.json("stage?id=1");
        assertThat(stage.get("done").asInt()).isEqualTo(7);
        assertThat(stage.get("attempts").findValuesAsText("partition"))
                .containsExactly("0", "1", "2", "3", "4", "5", "6", "7", "8");
        assertThat(stage.at("/attempts/0/status").asText()).isEqualTo("RUNNING");
        assertThat(stage.at("/attempts/7/metrics/runNanos").asLong()).isEqualTo(10_000);
        assertThat(stage.at("/attempts/8/status").asText()).isEqualTo("RUNNING");
    }

    @Test
    void quantilesWeighARangeByItsAttemptsAndAStragglerStandsOut() throws Exception {
        launch(1_000_001, AttemptInfo.Purpose.FIRST);
        succeed(0, 400_000, 10, AttemptInfo.Purpose.FIRST);
        succeed(400_000, 1, 9_000_000, AttemptInfo.Purpose.FIRST);
        succeed(400_001, 450_000, 20, AttemptInfo.Purpose.FIRST);
        succeed(850_001, 150_000, 30, AttemptInfo.Purpose.FIRST);

        JsonNode stage = client.json("stage?id=1");
        assertThat(stage.at("/spread/runNanos"))
                .hasToString(
                        "{\"min\":10000,\"p25\":10000,\"median\":20000,\"p75\":20000,\"p95\":30000,\"max\":9000000000}");
        assertThat(stage.at("/straggler/partition").asInt()).isEqualTo(400_000);
        assertThat(stage.at("/sums/runNanos").asLong()).isEqualTo(26_500_000_000L);
        assertThat(stage.at("/byStatus/SUCCEEDED").asInt()).isEqualTo(1_000_001);
        assertThat(stage.at("/executors/0/succeeded").asInt()).isEqualTo(1_000_001);
        assertThat(stage.get("running").asInt()).isZero();
    }

    @Test
    void eachRecomputationOfARangeIsListedOnce() throws Exception {
        launch(300, AttemptInfo.Purpose.RECOMPUTATION);
        succeed(0, 300, 10, AttemptInfo.Purpose.RECOMPUTATION);

        JsonNode stage = client.json("stage?id=1");
        assertThat(stage.get("attempts").findValuesAsText("partition"))
                .hasSize(300)
                .doesNotHaveDuplicates();
        assertThat(stage.get("done").asInt()).isEqualTo(300);
    }

    private void launch(int count, AttemptInfo.Purpose purpose) {
        script.executor("1", "127.0.0.1", "");
        script.job(1, count);
        script.tell(new Event.RangeLaunched(script.now(), attempt(0, purpose), count));
    }

    private void succeed(int from, int count, long microsEach, AttemptInfo.Purpose purpose) {
        script.pass(count * microsEach);
        Measurements sums = new Measurements(Map.of(Metric.RUN_NANOS, count * microsEach * 1000), Map.of());
        script.tell(
                new Event.RangeEnded(script.now(), attempt(from, purpose), count, AttemptStatus.SUCCEEDED, "", sums));
    }

    private static AttemptInfo attempt(int partition, AttemptInfo.Purpose purpose) {
        return new AttemptInfo(partition, 1, 1, partition, 0, "1", purpose);
    }
}
