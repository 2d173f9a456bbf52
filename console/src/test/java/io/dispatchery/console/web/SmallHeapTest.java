package io.dispatchery.console.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.console.Script;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each case runs in a JVM with a small heap, and then asks for every view. */
@Tag("large")
class SmallHeapTest {
    private static final Settings DEFAULTS = Settings.of(Map.of());
    private static final String CALLS = "calls";

    @Test
    void aLiveConsoleStaysBoundedWhateverItHears() throws Exception {
        assertThat(inHeap("160m")).contains("\"SUCCEEDED\":1050000");
    }

    @Test
    void aMillionCallsOfEverNewFunctionsTakeLittle() throws Exception {
        assertThat(inHeap("64m", CALLS)).contains("\"SUCCEEDED\":1000000");
    }

    @Test
    void theHistoryOfAMillionTasksOpens(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("events.jsonl");
        Listener log = Script.eventLog(file);
        tasks(new Script(log), 500, 2_000);
        log.close();

        assertThat(inHeap("256m", file.toString())).contains("\"SUCCEEDED\":1000000");
    }

    public static void main(String[] args) throws Exception {
        boolean calls = List.of(args).contains(CALLS);
        try (WebConsole console = args.length == 0 || calls
                ? WebConsole.live(DEFAULTS)
                : WebConsole.history(Path.of(args[0]), DEFAULTS)) {
            if (calls) {
                call(new Script(console.listener()));
            } else if (args.length == 0) {
                flood(new Script(console.listener()));
            }
            for (String view : List.of(
                    "jobs",
                    "job?id=499",
                    "stage?id=499",
                    "timeline",
                    "executors",
                    "trace",
                    "highlights",
                    "functions",
                    "output",
                    "errors")) {
                try (InputStream in =
                        console.address().resolve("api/" + view).toURL().openStream()) {
                    in.transferTo(OutputStream.nullOutputStream());
                }
            }
            System.out.println(new Client(console.address()).json("application"));
        }
    }

    /** A job comes first and must outlast the calls. The last of those never end. */
    private static void call(Script script) {
        script.executor("1", "127.0.0.1", "");
        script.job(499, 1);
        for (int job = 1_000; job < 1_001_000; job++) {
            script.runCall(job, "trial " + (job % 2 == 0 ? job : job % 100));
        }
        for (int job = 2_000_000; job < 2_500_000; job++) {
            script.call(job, "trial 1");
        }
    }

    private static void flood(Script script) {
        String text = "é€".repeat(50_000);
        for (int job = 1_000; job < 4_000; job++) {
            script.executor("gone " + job, text, text);
            script.job(job, 1);
            script.end(script.launch(job, 0, "1", AttemptInfo.Purpose.FIRST), AttemptStatus.FAILED, text, 1);
            script.tell(new Event.ExecutorRemoved(script.now(), "gone " + job, text));
            script.tell(new Event.JobEnded(script.now(), job, JobStatus.FAILED, text, text));
        }
        for (int job = 10_000; job < 60_000; job++) {
            script.job(job, 1);
            script.run(job, 0, "1", 10);
            for (int neverEnds = 0; neverEnds < 10; neverEnds++) {
                script.launch(job, 0, "1", AttemptInfo.Purpose.RETRY);
            }
        }
        diagnose(script, text.substring(0, 5_000));
        tasks(script, 500, 2_000);
    }

    /** A few stages get very many events each, and then many stages get a few. */
    private static void diagnose(Script script, String text) {
        for (int i = 0; i < 6_000; i++) {
            int stage = i < 3_000 ? i % 2 : i;
            String own = i + text;
            AttemptInfo attempt = new AttemptInfo(i, stage, stage, i, 0, "1", AttemptInfo.Purpose.FIRST);
            List<String> lines = List.of(own, own);
            script.tell(new Event.AttemptThrew(script.now(), attempt, own, lines));
            script.tell(new Event.AttemptStack(script.now(), attempt, i, own, lines));
            script.tell(new Event.StageSampled(script.now(), stage, Map.of(Collections.nCopies(20, own), 1)));
            script.tell(new Event.OutputPrinted(
                    script.now(), "1", Collections.nCopies(3, new OutputLine("1", stage, stage, i, i, own)), 0));
        }
    }

    private static void tasks(Script script, int jobs, int partitions) {
        script.executor("1", "127.0.0.1", "");
        script.executor("2", "127.0.0.1", "");
        for (int job = 0; job < jobs; job++) {
            script.job(job, partitions);
            for (int partition = 0; partition < partitions; partition++) {
                script.run(job, partition, partition % 2 == 0 ? "1" : "2", 10 + partition % 13);
            }
            script.succeed(job);
        }
    }

    private static String inHeap(String heap, String... args) throws Exception {
        ProcessBuilder java = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + heap,
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                SmallHeapTest.class.getName());
        java.command().addAll(List.of(args));
        Process process = java.redirectErrorStream(true).start();
        try {
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertThat(process.waitFor()).as(output).isZero();
            return output;
        } finally {
            process.destroyForcibly();
        }
    }
}
