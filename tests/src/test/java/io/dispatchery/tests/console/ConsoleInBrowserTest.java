package io.dispatchery.tests.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.event.Listener;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.JobOptions;
import io.dispatchery.console.web.WebConsole;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("large")
class ConsoleInBrowserTest extends InBrowser {
    private static final Settings DEFAULTS = Settings.of(Map.of());
    private static final String MARKUP = "\"><img src=x id=injected onerror=alert(1)><script>alert(2)</script>";
    private static final String SECRET = "a-password-to-hide";

    @Test
    void aTroubledRunIsExplainedLiveAndInItsHistory() throws Exception {
        Path log = directory.resolve("events.jsonl.gz");
        try (WebConsole live = WebConsole.live(DEFAULTS)) {
            try (Dispatchery cluster = cluster(live, "nightly report")
                    .executors(2)
                    .set("executor.env", "DB_PASSWORD=" + SECRET)
                    .set("event-log.file", log.toString())
                    .start()) {
                cluster.awaitExecutors(2, Duration.ofMinutes(2));
                watchSkewAndLoseAnExecutor(cluster, live.address());
                watchAWaitingAndAFailedJob(cluster, live.address());
                assertExplained(live.address(), "live");
                assertThat(browser.errors()).isEmpty();
            }
            browser.await("header", "The console has stopped");
            browser.photograph("stopped");
        }

        try (WebConsole history = WebConsole.history(log, DEFAULTS)) {
            browser.open(history.address(), "jobs");
            browser.errors();
            browser.await("header .badge", "ended");
            assertExplained(history.address(), "history");
            zoomAndFollowAnAttempt(history.address());
            assertThat(browser.errors()).isEmpty();
        }
    }

    @Test
    void markupStaysTextOnEveryPage() throws Exception {
        try (WebConsole live = WebConsole.live(DEFAULTS);
                Dispatchery cluster = cluster(live, MARKUP).start()) {
            assertThatThrownBy(() -> cluster.range(1, 1)
                            .with(JobOptions.defaults().name(MARKUP))
                            .foreach(n -> {
                                System.err.println(MARKUP);
                                throw new IllegalStateException(MARKUP);
                            }))
                    .isInstanceOf(JobFailedException.class);
            String executor = cluster.driver().cluster().executors().get(0).id();
            cluster.driver().removeExecutor(executor, MARKUP);

            assertText(live, "jobs", "td a");
            assertText(live, "job?id=0", ".finding pre");
            browser.hover(".timeline .mark.failed");
            browser.await("#tip", MARKUP);
            browser.click(".graph .node", "");
            browser.await("td .reason", MARKUP);
            browser.await(".errors pre", MARKUP);
            browser.await(".output code", MARKUP);
            assertThat(browser.texts("#injected, body script")).isEmpty();
            assertText(live, "executors", ".reason");
            assertText(live, "executor?id=" + executor, ".log");
            assertText(live, "settings", "td code");
            assertThat(browser.errors()).isEmpty();
            for (String page : List.of("job?id=", "executor?id=", "timeline?from=", "jobs?text=", "jobs?sort=", "")) {
                assertText(live, page + URLEncoder.encode(MARKUP, UTF_8), "header");
            }
        }
    }

    private void assertText(WebConsole console, String page, String selector) {
        browser.open(console.address(), page);
        browser.await(selector, MARKUP);
        assertThat(browser.texts("#injected, body script")).as(page).isEmpty();
    }

    private static Dispatchery.Builder cluster(WebConsole console, String name) {
        return Dispatchery.builder()
                .backend("process")
                .cores(2)
                .set("application.name", name)
                .plugin(Listener.named("watcher", console.listener()));
    }

    private void watchSkewAndLoseAnExecutor(Dispatchery cluster, URI console) throws Exception {
        browser.open(console, "jobs");
        browser.await("main", "No job has been submitted");
        Job<List<Long>> job = Orders.byCustomer(cluster, directory).collectAsync();

        browser.click("td a", "orders by customer");
        browser.await(".finding", "the orders database timed out");
        long process = heldProcess(1);
        browser.await(".node", "15 / 16");
        browser.await(".timeline .mark.straggler", "");
        ProcessHandle.of(process).orElseThrow().destroyForcibly();

        browser.await(".finding", "signal 9");
        heldProcess(2);
        assertThat(browser.await(".finding.warning", "has been running for")).contains("The median partition took");
        browser.photograph("running-job");
        Files.createFile(directory.resolve("go"));
        assertThat(job.get().stream().mapToLong(n -> n).sum()).isEqualTo(Orders.COUNT);
        browser.await(".title .badge", "succeeded");
    }

    /** Waits until the large partition has been held that many times, and returns the process that held it last. */
    private long heldProcess(int times) throws Exception {
        while (true) {
            try (Stream<Path> files = Files.list(directory)) {
                List<Path> held = files.filter(
                                file -> file.getFileName().toString().startsWith("held-"))
                        .sorted()
                        .toList();
                if (held.size() == times) {
                    return Long.parseLong(Files.readString(held.get(times - 1)));
                }
            }
            Thread.sleep(20);
        }
    }

    private void watchAWaitingAndAFailedJob(Dispatchery cluster, URI console) throws Exception {
        Job<Long> waiting = cluster.submit(
                () -> 1L, JobOptions.defaults().name("train the model").resource("gpu", 1));
        assertThatThrownBy(() -> cluster.parallelize(List.of("12", "7", "n/a", "31"), 4)
                        .map(Long::parseLong)
                        .with(JobOptions.defaults().name("parse the prices"))
                        .collect())
                .isInstanceOf(JobFailedException.class);

        browser.open(console, "jobs");
        assertThat(browser.await(".finding", "The job is waiting")).contains("gpu");
        browser.await(".finding.error", "NumberFormatException");
        browser.photograph("waiting-jobs");
        waiting.cancel(true);
        browser.await("td .badge", "cancelled");
    }

    private void assertExplained(URI console, String prefix) throws Exception {
        browser.open(console, "jobs");
        browser.photograph(prefix + "-jobs");
        browser.click("td a", "parse the prices");
        browser.await("main[data-page=job] .finding pre", "Long.parseLong");
        assertThat(browser.texts(".finding strong").get(0))
                .isEqualTo("java.lang.NumberFormatException: For input string: \"n/a\"");
        browser.photograph(prefix + "-failed-job");

        browser.open(console, "job?id=0");
        assertThat(browser.await(".finding", "Skew in stage")).containsPattern("It read 3\\d,\\d{3} records");
        browser.await(".finding", "signal 9");
        for (String kind : List.of("ordinary", "straggler", "failed", "retry", "lost", "recomputation")) {
            assertThat(browser.texts(".timeline .mark." + kind)).as(kind).isNotEmpty();
        }
        assertThat(browser.texts(".graph .node")).hasSize(3);
        assertThat(browser.texts(".graph .edge")).hasSize(2);
        browser.photograph(prefix + "-job");

        browser.click(".graph .node", "join");
        assertThat(browser.await("tr", "orders joined")).contains("60,000");
        assertThat(browser.texts(".partitions")).hasSize(2);
        browser.photograph(prefix + "-stage");

        browser.click("nav a", "Timeline");
        browser.await("main[data-page=timeline] .departure", "");
        browser.photograph(prefix + "-timeline");

        browser.click("nav a", "Executors");
        browser.await("tr .reason", "signal 9");
        browser.photograph(prefix + "-executors");
        if (prefix.equals("live")) {
            browser.click("tr:has(.reason) a", "Log");
            browser.await(".log", "orders in partition");
            browser.photograph(prefix + "-executor");
        }

        browser.click("nav a", "Settings");
        browser.await("tr", "executor.env");
        assertThat(browser.await("main", "nightly report")).doesNotContain(SECRET);
        browser.photograph(prefix + "-settings");
    }

    private void zoomAndFollowAnAttempt(URI console) {
        browser.open(console, "job?id=0");
        int whole = browser.texts(".timeline .mark").size();
        browser.dragAcross(".timeline");
        browser.await("a", "Reset zoom");
        assertThat(browser.texts(".timeline .mark")).hasSizeLessThan(whole);
        browser.click("a", "Reset zoom");
        browser.await(".aside", "Drag to zoom");
        browser.click(".timeline .mark.failed", "");
        browser.await("main[data-page=stage] td .reason", "the orders database timed out");

        String background = "getComputedStyle(document.documentElement).backgroundColor";
        browser.prefer("light");
        Object light = browser.evaluate(background);
        browser.prefer("dark");
        assertThat(browser.evaluate(background)).isNotEqualTo(light);
    }
}
