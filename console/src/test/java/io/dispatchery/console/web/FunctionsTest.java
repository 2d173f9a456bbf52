package io.dispatchery.console.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.console.Script;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the console shows of the jobs of a task graph. */
class FunctionsTest {
    private final WebConsole console = WebConsole.live(Settings.of(Map.of()));
    private final Client client = new Client(console.address());
    private final Script script = new Script(console.listener());

    @BeforeEach
    void addAnExecutor() {
        script.executor("1", "127.0.0.1", "");
    }

    @AfterEach
    void close() {
        console.close();
    }

    @Test
    void manyCallsPushOutNoJobAndNoCallThatStillRuns() throws Exception {
        script.job(0, 1);
        script.run(0, 0, "1", 10);
        script.succeed(0);
        script.call(1, "slow");
        AttemptInfo slow = script.launch(1, 0, "1", AttemptInfo.Purpose.FIRST);
        for (int job = 2; job < 150_002; job++) {
            script.runCall(job, "quick");
        }
        assertThat(client.json("stage?id=1").at("/calls/RUNNING").asInt()).isEqualTo(1);
        script.end(slow, AttemptStatus.SUCCEEDED, "", 10);
        script.succeed(1);

        assertThat(client.json("jobs").get("count").asInt()).isEqualTo(1);
        assertThat(client.json("job?id=0").get("stages")).hasSize(1);
        JsonNode functions = client.json("functions").get("functions");
        assertThat(functions.findValuesAsText("name")).containsExactly("slow", "quick");
        assertThat(functions.at("/0/byStatus/SUCCEEDED").asInt()).isEqualTo(1);
        assertThat(functions.at("/1/calls/SUCCEEDED").asInt()).isEqualTo(150_000);
        assertThat(functions.at("/1/sums/runNanos").asLong()).isEqualTo(150_000 * 10_000L);
        assertThat(client.json("timeline").get("spans").findValues("attempts").stream()
                        .mapToInt(JsonNode::asInt)
                        .sum())
                .isEqualTo(150_000);
    }

    @Test
    void namesPastTheHundredthCountTogether() throws Exception {
        for (int job = 0; job < 150; job++) {
            script.runCall(job, "trial " + job);
        }
        script.runCall(150, "trial 0");

        JsonNode functions = client.json("functions").get("functions");
        assertThat(functions).hasSize(101);
        assertThat(functions.at("/0/calls/SUCCEEDED").asInt()).isEqualTo(2);
        assertThat(functions.at("/100/name").asText()).isEqualTo("(other functions)");
        assertThat(functions.at("/100/calls/SUCCEEDED").asInt()).isEqualTo(50);
    }

    @Test
    void neitherAReadNorARecomputationIsAnotherCall() throws Exception {
        StageInfo value = script.runCall(0, "load");
        script.tell(new Event.JobStarted(script.now(), 1, "load", List.of(value), Map.of()));
        script.tell(new Event.JobEnded(script.now(), 1, JobStatus.SUCCEEDED, "", ""));
        StageInfo reader = new StageInfo(2, "collect", "result", 1, List.of(0L));
        script.tell(new Event.JobStarted(script.now(), 2, "job 2", List.of(value, reader), Map.of()));
        script.tell(new Event.StageStarted(script.now(), 2, value, 1));
        AttemptInfo again = new AttemptInfo(9, 2, 0, 0, 1, "1", AttemptInfo.Purpose.RECOMPUTATION);
        script.tell(new Event.AttemptLaunched(script.now(), again));
        script.end(again, AttemptStatus.SUCCEEDED, "", 10);

        JsonNode function = client.json("stage?id=0");
        assertThat(function.get("calls"))
                .hasToString("{\"WAITING\":0,\"RUNNING\":0,\"SUCCEEDED\":1,\"FAILED\":0,\"CANCELLED\":0}");
        assertThat(function.at("/byPurpose/RECOMPUTATION").asInt()).isEqualTo(1);
        assertThat(client.json("job?id=2").get("stageCount").asInt()).isEqualTo(1);
    }

    @Test
    void linesAndSamplesThatComeAfterACallHaveItsFunction() throws Exception {
        script.runCall(3, "train");
        script.runCall(4, "train");
        script.tell(new Event.OutputPrinted(script.now(), "1", List.of(new OutputLine("1", 4, 4, 0, 1, "epoch")), 0));
        for (long stage = 3; stage <= 4; stage++) {
            script.tell(new Event.StageSampled(script.now(), stage, Map.of(List.of("Trainer.train"), 2)));
        }

        assertThat(client.json("output?stage=3&partition=4").findValuesAsText("text"))
                .containsExactly("epoch");
        assertThat(client.json("stage?id=3").at("/hot/allSamples").asInt()).isEqualTo(4);
    }

    @Test
    void parentsThatGaveUpTheirSlotsDoNotHideTheCallThatTheyWaitFor() throws Exception {
        for (int job = 0; job < 3; job++) {
            script.call(job, job < 2 ? "parent" : "child");
            script.launch(job, 0, "1", AttemptInfo.Purpose.FIRST);
        }
        script.tell(new Event.ExecutorReported(
                script.now(), "1", 0, Map.of(0L, Script.ran(1), 1L, Script.ran(1), 2L, Script.ran(1))));

        assertThat(client.json("functions").findValuesAsText("running")).containsExactly("2", "1");
        assertThat(client.json("executors").at("/executors/0/busySlots").asInt())
                .isEqualTo(2);
    }
}
