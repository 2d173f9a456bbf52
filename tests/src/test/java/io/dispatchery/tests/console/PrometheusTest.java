package io.dispatchery.tests.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dispatchery.api.event.Listener;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.console.web.WebConsole;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Processes;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real Prometheus scrapes the console. Skipped if there is none, unless {@code REQUIRE_PROMETHEUS} is set. */
@Tag("large")
class PrometheusTest {
    private static final Pattern LISTENING = Pattern.compile("Listening on\" address=(127\\.0\\.0\\.1:\\d+)");
    private static final Pattern VALUE = Pattern.compile("\"value\":\\[[^,]+,\"([^\"]+)\"]");

    @TempDir
    Path directory;

    private String server;

    @Test
    void prometheusGetsTheRightValues() throws Exception {
        Optional<File> program = Browser.onPath("prometheus");
        assumeTrue(program.isPresent() || System.getenv("REQUIRE_PROMETHEUS") != null, "prometheus is not on the PATH");
        WebConsole console = WebConsole.live(Settings.of(Map.of()));
        try (console;
                Dispatchery cluster = Dispatchery.builder()
                        .cores(2)
                        .set("application.name", "a \"shop\"")
                        .plugin(Listener.named("watched", console.listener()))
                        .start()) {
            Process prometheus = start(program.orElseThrow(), console.address());
            try {
                assertThat(cluster.range(30_000, 10_000).count()).isEqualTo(30_000);
                cluster.range(5, 5).foreach(i -> Processes.task().metrics().add("bad rows", i));
                awaitServer(prometheus);

                Await.until(
                        () -> query("dispatchery_jobs_total{status='succeeded'}")
                                .equals("2"),
                        "a scrape after both jobs");
                assertThat(query("up")).isEqualTo("1");
                assertThat(query("dispatchery_attempts_total{status='succeeded',application='a \"shop\"'}"))
                        .isEqualTo("10005");
                assertThat(query("dispatchery_task_input_records_total")).isEqualTo("30005");
                assertThat(query("dispatchery_task_custom_total{name='bad rows'}"))
                        .isEqualTo("10");
                assertThat(query("dispatchery_task_run_seconds_total > bool 0")).isEqualTo("1");
                assertThat(query("dispatchery_slots")).isEqualTo("2");
                assertThat(query("dispatchery_attempts_active")).isEqualTo("0");
                assertThat(query("dispatchery_events_lost_total")).isEqualTo("0");
            } finally {
                prometheus.destroyForcibly().waitFor();
            }
        }
    }

    /** It listens only on loopback, and knows of no target but the console. */
    private Process start(File program, URI console) throws IOException {
        Path config = Files.writeString(
                directory.resolve("prometheus.yml"), """
                scrape_configs:
                  - job_name: dispatchery
                    scrape_interval: 1s
                    metrics_path: %smetrics
                    static_configs:
                      - targets: ["127.0.0.1:%d"]
                """.formatted(console.getPath(), console.getPort()));
        return new ProcessBuilder(
                        program.getPath(),
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + directory.resolve("data"),
                        "--web.listen-address=127.0.0.1:0")
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start();
    }

    private void awaitServer(Process prometheus) throws InterruptedException {
        Await.until(() -> isReady(log()) || !prometheus.isAlive(), "the start of Prometheus");
        Matcher listening = LISTENING.matcher(log());
        assertThat(prometheus.isAlive() && listening.find()).as(log()).isTrue();
        server = listening.group(1);
    }

    private static boolean isReady(String log) {
        return log.contains("Server is ready") && LISTENING.matcher(log).find();
    }

    private String log() {
        return read(directory.resolve("log").toUri());
    }

    /** The value of the first series, or nothing. */
    private String query(String expression) {
        Matcher value = VALUE.matcher(read(URI.create(
                "http://" + server + "/api/v1/query?query=" + URLEncoder.encode(expression, StandardCharsets.UTF_8))));
        return value.find() ? value.group(1) : "";
    }

    private static String read(URI address) {
        try (InputStream in = address.toURL().openStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
