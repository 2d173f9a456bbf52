package io.dispatchery.console.web;

import static io.dispatchery.api.event.AttemptInfo.Purpose.FIRST;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.console.Script;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the console keeps of output, errors, stacks and samples, within its limits and past them. */
class DiagnosticsTest {
    private final WebConsole console = WebConsole.live(Settings.of(Map.of()));
    private final Client client = new Client(console.address());
    private final Script script = new Script(console.listener());

    @BeforeEach
    void startJob() {
        script.executor("1", "127.0.0.1", "");
        script.job(1, 100);
    }

    @AfterEach
    void close() {
        console.close();
    }

    @Test
    void everyLineIsKeptOrCountedAndAQuietJobKeepsItsOwn() throws Exception {
        OutputLine quiet = new OutputLine("1", 2, 2, 0, 7, "quiet");
        print(5, line("a"), line("b"), quiet);
        print(2);
        for (int i = 0; i < 10_000; i++) {
            print(0, line("line " + i));
        }
        print(0, new OutputLine("1", OutputLine.NONE, OutputLine.NONE, OutputLine.NONE, OutputLine.NONE, "no task"));

        JsonNode loud = client.json("output?job=1");
        assertThat(loud.get("omitted").asInt()).isEqualTo(7);
        assertThat(loud.get("matches").asInt() + loud.get("forgotten").asInt()).isEqualTo(10_002);
        assertThat(loud.findValuesAsText("text")).hasSize(500).endsWith("line 9999");
        assertThat(client.json("output?job=2").findValuesAsText("text")).containsExactly("quiet");
        assertThat(client.json("output?job=2").get("omitted").asInt()).isZero();
        assertThat(client.json("output?executor=1").findValuesAsText("text")).endsWith("line 9999", "no task");
    }

    @Test
    void theFirstAndTheLatestErrorsAreKeptAndEqualOnesCounted() throws Exception {
        for (int i = 0; i < 100; i++) {
            AttemptInfo attempt = script.launch(1, i, "1", FIRST);
            script.tell(new Event.AttemptThrew(script.now(), attempt, i < 50 ? "same" : "error " + i, List.of("" + i)));
        }

        JsonNode errors = client.json("errors?stage=1").get("errors");
        assertThat(errors.findValuesAsText("stackTrace"))
                .hasSize(16)
                .startsWith("error 99")
                .endsWith("error 50", "same");
        assertThat(errors.at("/15/count").asInt()).isEqualTo(50);
        assertThat(errors.get(15).findValuesAsText("lastLines"))
                .containsExactly("0", "1", "2", "3", "4", "45", "46", "47", "48", "49");
    }

    @Test
    void aLongReasonKeepsItsRecord() throws Exception {
        String reason = "x".repeat(5_000) + "; in map at Sales.java:42, on line 731,044 of /data/sales.csv";
        script.tell(new Event.JobEnded(script.now(), 1, JobStatus.FAILED, reason, ""));

        assertThat(client.json("job?id=1").get("reason").asText()).isEqualTo(reason);
        assertThat(client.json("jobs").at("/jobs/0/reason").asText()).endsWith(reason.substring(4_900));
    }

    @Test
    void theStackOfAHungAttemptOutlastsThoseOfManyThatEnd() throws Exception {
        AttemptInfo hung = script.launch(1, 0, "1", FIRST);
        script.tell(new Event.ExecutorReported(script.now(), "1", 9, Map.of(hung.id(), Script.ran(1))));
        script.tell(new Event.AttemptStack(
                script.now(),
                hung,
                1,
                "waiting",
                List.of("java.lang.Object.wait(Native Method)", "Db.ask(Db.java:7)")));
        for (int partition = 1; partition < 100; partition++) {
            AttemptInfo attempt = script.launch(1, partition, "1", FIRST);
            script.tell(new Event.AttemptStack(script.now(), attempt, 1_000L * partition, "running", List.of("A.b()")));
            script.end(attempt, AttemptStatus.SUCCEEDED, "", partition);
        }

        JsonNode stacks = client.json("stage?id=1").get("stacks");
        assertThat(stacks.findValuesAsText("partition")).startsWith("0", "99", "98");
        assertThat(stacks.at("/0/ownFrame").asText()).isEqualTo("Db.ask(Db.java:7)");
    }

    @Test
    void theHotMethodIsTheUsersWithWhatItCallsOfTheJdk() throws Exception {
        sample(4, "Sales.run", "Sales.price", "java.lang.String.format", "java.util.Formatter.parse");
        sample(3, "Sales.run", "Sales.tax", "Sales.price", "java.lang.String.format");
        sample(1, "Sales.run", "Sales.price");
        sample(6, "Sales.run", "Sales.tax");

        assertThat(client.json("job?id=1").at("/stages/0/hot"))
                .hasToString("{\"method\":\"Sales.price\",\"samples\":8,"
                        + "\"call\":\"java.lang.String.format\",\"callSamples\":7,\"allSamples\":14}");
    }

    @Test
    void aFullProfileStillCountsEverySample() throws Exception {
        for (int i = 0; i < 5_000; i++) {
            sample(1, "Sales.run", "Sales.rule" + i);
        }

        JsonNode profile = client.json("stage?id=1").get("profile");
        assertThat(profile).hasSize(3_002);
        assertThat(profile.at("/1/samples").asInt()).isEqualTo(5_000);
        assertThat(profile.get(3_001))
                .hasToString("{\"frame\":3001,\"caller\":1,\"method\":\"...\",\"own\":false,\"samples\":2001}");
    }

    private void sample(int count, String... stack) {
        script.tell(new Event.StageSampled(script.now(), 1, Map.of(List.of(stack), count)));
    }

    private void print(long omitted, OutputLine... lines) {
        script.tell(new Event.OutputPrinted(script.now(), "1", List.of(lines), omitted));
    }

    private static OutputLine line(String text) {
        return new OutputLine("1", 1, 1, 0, 0, text);
    }
}
