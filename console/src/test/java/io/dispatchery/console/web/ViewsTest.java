package io.dispatchery.console.web;

import static io.dispatchery.api.event.AttemptInfo.Purpose.FIRST;
import static io.dispatchery.api.event.AttemptInfo.Purpose.RECOMPUTATION;
import static io.dispatchery.api.event.AttemptInfo.Purpose.RETRY;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.console.Script;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ViewsTest {
    private final WebConsole console = WebConsole.live(Settings.of(Map.of()));
    private final Client client = new Client(console.address());
    private final Script script = new Script(console.listener());

    @BeforeEach
    void addExecutor() {
        script.executor("1", "127.0.0.1", "");
    }

    @AfterEach
    void close() {
        console.close();
    }

    @Test
    void aJobWaitsWithItsReasonUntilAnAttemptIsLaunched() throws Exception {
        script.job(1, 2);
        script.tell(new Event.JobWaiting(script.now(), 1, "no executor has a gpu"));
        assertThat(client.json("job?id=1").get("status").asText()).isEqualTo("WAITING");
        assertThat(client.json("job?id=1").get("reason").asText()).isEqualTo("no executor has a gpu");

        script.launch(1, 0, "1", FIRST);
        assertThat(client.json("job?id=1").get("status").asText()).isEqualTo("RUNNING");
    }

    @Test
    void progressFallsWhenOutputIsLost() throws Exception {
        StageInfo stage = script.job(1, 3);
        script.run(1, 0, "1", 10);
        script.run(1, 1, "1", 10);
        AttemptInfo again = script.launch(1, 0, "1", RECOMPUTATION);
        assertThat(client.json("job?id=1").get("done").asInt()).isEqualTo(1);

        script.end(again, AttemptStatus.SUCCEEDED, "", 10);
        script.run(1, 2, "1", 10);
        script.tell(new Event.StageEnded(script.now(), 1, true));
        script.tell(new Event.StageStarted(script.now(), 1, stage, 1));
        script.launch(1, 2, "1", RECOMPUTATION);
        assertThat(client.json("job?id=1").get("done").asInt()).isEqualTo(2);
    }

    @Test
    void quantilesOfAnOrdinaryStageAreExact() throws Exception {
        script.job(1, 100);
        for (int partition = 0; partition < 100; partition++) {
            script.run(1, partition, "1", 100 - partition);
        }

        JsonNode stage = client.json("stage?id=1");
        assertThat(stage.at("/spread/bytesIn"))
                .hasToString("{\"min\":10,\"p25\":250,\"median\":500,\"p75\":750,\"p95\":950,\"max\":1000}");
        assertThat(stage.get("sampled").asBoolean()).isFalse();
        assertThat(stage.findValues("straggler")).isEmpty();
    }

    @Test
    void aHugeStageKeepsItsStragglerItsFailureAndItsPause() throws Exception {
        script.job(1, 50_000);
        for (int partition = 0; partition < 50_000; partition++) {
            if (partition == 77) {
                script.end(script.launch(1, partition, "1", FIRST), AttemptStatus.FAILED, "boom", 5);
                script.end(script.launch(1, partition, "1", RETRY), AttemptStatus.SUCCEEDED, "", 5);
            } else {
                script.run(1, partition, "1", partition == 31_337 ? 2_000_000 : 10);
            }
            script.pass(partition == 40_000 ? 5_000_000 : partition % 7);
        }
        script.succeed(1);

        JsonNode stage = client.json("stage?id=1");
        assertThat(stage.get("sampled").asBoolean()).isTrue();
        assertThat(stage.at("/straggler/partition").asInt()).isEqualTo(31_337);
        assertThat(stage.at("/lastFailure/reason").asText()).isEqualTo("boom");
        JsonNode timeline = client.json("timeline?job=1");
        assertThat(timeline.get("attempts").findValuesAsText("purpose")).contains("RETRY");
        List<JsonNode> spans = timeline.get("spans").valueStream().toList();
        assertThat(spans.stream()
                        .mapToLong(span -> span.get("attempts").asLong())
                        .sum())
                .isEqualTo(50_001);
        long busy = spans.stream()
                .mapToLong(span -> span.get("end").asLong() - span.get("start").asLong())
                .sum();
        assertThat(timeline.get("to").asLong() - timeline.get("from").asLong() - busy)
                .isBetween(5_000_000L, 5_001_000L);
    }

    @Test
    void aNewExecutorsSlowStartIsNoStraggler() throws Exception {
        script.job(1, 10);
        for (int partition = 0; partition < 10; partition++) {
            script.run(1, partition, "1", partition == 0 ? 900_000 : partition == 6 ? 600_000 : 1_000);
        }

        assertThat(client.json("timeline").findParents("straggler"))
                .singleElement()
                .matches(attempt -> attempt.get("partition").asInt() == 6);
    }

    @Test
    void attemptsThatWaitForASlotDoNotShowAsRunning() throws Exception {
        script.job(1, 5);
        AttemptInfo last = null;
        for (int partition = 0; partition < 5; partition++) {
            last = script.launch(1, partition, "1", FIRST);
        }
        script.tell(new Event.ExecutorReported(script.now(), "1", 9, Map.of(last.id(), Script.ran(1))));

        assertThat(client.json("timeline").get("attempts").findValuesAsText("partition"))
                .containsExactlyInAnyOrder("0", "4");
        assertThat(client.json("executors").at("/executors/0/busySlots").asInt())
                .isEqualTo(2);
    }

    @Test
    void anAttemptWhoseEndWasLostDoesNotRunForEver() throws Exception {
        script.job(1, 1);
        script.launch(1, 0, "1", FIRST);
        script.succeed(1);
        script.tell(new Event.EventsLost(script.now(), 1));

        assertThat(client.json("stage?id=1").get("running").asInt()).isZero();
        assertThat(client.json("application").get("lostEvents").asInt()).isEqualTo(1);
    }

    @Test
    void eachIncarnationOfAnExecutorKeepsItsBestReason() throws Exception {
        script.tell(new Event.ExecutorRemoved(script.now(), "1", "connection closed"));
        script.tell(new Event.ExecutorRemoved(script.now(), "1", "out of memory"));
        script.executor("1", "127.0.0.1", "");
        script.tell(new Event.ExecutorRemoved(script.now(), "2", "no such command"));

        assertThat(client.json("executors")
                        .get("executors")
                        .valueStream()
                        .map(each -> each.path("reason").asText()))
                .containsExactly("out of memory", "", "no such command");
    }

    @Test
    void oldJobsAreForgottenButNotOneThatRuns() throws Exception {
        script.job(0, 1);
        for (int job = 1; job <= 40_000; job++) {
            script.job(job, 1);
            script.run(job, 0, "1", 10);
            script.succeed(job);
        }
        script.job(40_001, 1);
        script.tell(new Event.JobEnded(script.now(), 40_001, JobStatus.FAILED, "why", "trace"));

        assertThat(client.get("api/job?id=1").statusCode()).isEqualTo(404);
        assertThat(client.json("job?id=0").get("stages")).hasSize(1);
        assertThat(client.json("jobs").findValuesAsText("job")).startsWith("0", "40001", "40000");
        assertThat(client.json("application").at("/jobs/SUCCEEDED").asInt()).isEqualTo(40_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {4_000, 30_000})
    void theTimelineOfManyJobsHasEveryAttemptWhetherOrNotTheirStagesAreKept(int jobs) throws Exception {
        for (int job = 0; job < jobs; job++) {
            script.job(job, 4);
            for (int partition = 0; partition < 4; partition++) {
                script.run(job, partition, "1", 10);
            }
            script.succeed(job);
            script.pass(job == 100 ? 9_000_000 : 50);
        }
        script.tell(new Event.ApplicationEnded(script.now()));

        JsonNode timeline = client.json("timeline");
        List<JsonNode> spans = timeline.get("spans").valueStream().toList();
        assertThat(spans).hasSizeLessThan(6_000);
        assertThat(spans.stream()
                        .mapToLong(span -> span.get("attempts").asLong())
                        .sum())
                .isEqualTo(4L * jobs);
        assertThat(spans)
                .noneMatch(span -> span.get("end").asLong() - span.get("start").asLong() > 1_000_000);
        assertThat(client.json("trace").findValues("attempts").stream()
                                .mapToLong(JsonNode::asLong)
                                .sum()
                        + client.json("trace").findValues("partition").size())
                .isEqualTo(4L * jobs);
    }

    @Test
    void jobsAreFoundByNameIdOrReasonAndAnUnknownOrderIsRefused() throws Exception {
        for (int job = 0; job < 12; job++) {
            script.job(job, 1);
            script.run(job, 0, "1", 100 - job);
            script.tell(
                    job == 3
                            ? new Event.JobEnded(script.now(), job, JobStatus.FAILED, "Disk full", "")
                            : new Event.JobEnded(script.now(), job, JobStatus.SUCCEEDED, "", ""));
        }

        assertThat(client.json("jobs?text=JOB+1&sort=longest").findValuesAsText("job"))
                .containsExactly("1", "10", "11");
        assertThat(client.json("jobs?text=1&sort=shortest&skip=1").findValuesAsText("job"))
                .containsExactly("10", "1");
        assertThat(client.json("jobs?text=disk").findValuesAsText("job")).containsExactly("3");
        assertThat(client.json("jobs?text=disk&status=succeeded").get("jobs")).isEmpty();
        assertThat(client.get("api/jobs?sort=tallest").body()).startsWith("The sort must be one of [URGENT,");
    }

    @Test
    void anAttemptTakesAsManySlotsAsItsStageHasCores() throws Exception {
        for (int cores : new int[] {0, 2}) {
            StageInfo stage = new StageInfo(cores, "call", "result", 3, List.of(), cores);
            script.tell(new Event.StageStarted(script.now(), cores, stage, 3));
            for (int partition = 0; partition < 3; partition++) {
                script.launch(cores, partition, "1", FIRST);
            }
        }

        assertThat(client.json("stage?id=0").get("running").asInt()).isEqualTo(3);
        assertThat(client.json("stage?id=2").get("running").asInt()).isEqualTo(1);
        assertThat(client.json("executors").at("/executors/0/busySlots").asInt())
                .isEqualTo(2);
    }

    @Test
    void inTheTraceAttemptsThatOverlapHaveThreadsOfTheirOwn() throws Exception {
        script.pass(100);
        script.job(1, 3);
        AttemptInfo slow = script.launch(1, 0, "1", FIRST);
        script.run(1, 1, "1", 10);
        script.run(1, 2, "1", 10);
        script.end(slow, AttemptStatus.SUCCEEDED, "", 50);

        Map<String, JsonNode> events = new HashMap<>();
        client.json("trace")
                .get("traceEvents")
                .forEach(event -> events.put(event.get("name").asText(), event));

        assertThat(events.get("process_name").at("/args/name").asText()).isEqualTo("executor 1");
        assertThat(events.get("collect 0").get("ph").asText()).isEqualTo("X");
        assertThat(events.get("collect 0").get("ts").asLong()).isEqualTo(100);
        assertThat(events.get("collect 0").get("dur").asLong()).isEqualTo(50);
        assertThat(List.of(
                        events.get("collect 1").get("tid"),
                        events.get("collect 2").get("tid")))
                .doesNotContain(events.get("collect 0").get("tid"));
    }
}
