package io.dispatchery.tests.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.client.Job;
import io.dispatchery.client.JobOptions;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Gate;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Finding the job that matters among hundreds or thousands. */
@Tag("large")
class ManyJobsInBrowserTest extends InBrowser {
    @Test
    void twoHungCallsComeBeforeThoseThatWaitForThem() throws Exception {
        try (Run run = new Run(this)) {
            for (int i = 0; i < 500; i++) {
                var unused = run.cluster.submit(
                        ManyJobsInBrowserTest::hang, JobOptions.defaults().name("call " + i));
            }

            run.open("jobs");
            browser.await(".features", "Oldest of 498");
            browser.awaitThat("[...document.querySelectorAll('.finding')]"
                    + ".filter(e => /running for.*in ManyJobsInBrowserTest.hang/.test(e.textContent)).length === 2");
            assertThat(browser.texts(".features h2 a")).containsExactlyInAnyOrder("call 0", "call 1", "call 2");
            assertThat(browser.texts(".features h2 a")).endsWith("call 2");
            browser.photograph("hung-calls");
        }
    }

    @Test
    void theLongestJobIsTheLongestOfAll() throws Exception {
        try (Run run = new Run(this)) {
            long start = System.nanoTime();
            runQuickJobs(run, 0, 99);
            Gate gate = Gate.in(directory, "end");
            Job<Integer> slow =
                    run.cluster.submit(() -> pass(gate), JobOptions.defaults().name("job 99"));
            runQuickJobs(run, 100, 1_000);
            // It has outlasted each later job already, and now outlasts the earlier ones together.
            long end = 2 * System.nanoTime() - start;
            Await.until(() -> System.nanoTime() - end > 0, "the slow job to be the longest");
            gate.open();
            slow.get();

            run.liveAndInHistory(source -> {
                run.open("jobs");
                browser.await(".tile", "1,000 succeeded");
                assertThat(browser.await("h2", "Longest job")).contains("job 99succeeded");
            });
        }
    }

    @Test
    void aJobIsFoundAmongThousandsAndTheTimelineHasThemAll() throws Exception {
        try (Run run = new Run(this)) {
            for (int i = 0; i < 4_000; i++) {
                JobOptions options = JobOptions.defaults().name(i == 1_234 ? "Monthly close" : "report " + i);
                if (i == 77) {
                    assertThatThrownBy(() -> run.cluster
                                    .range(1, 1)
                                    .map(n -> 1 / n)
                                    .with(options)
                                    .collect())
                            .isInstanceOf(JobFailedException.class);
                } else {
                    run.cluster.range(8, 8).with(options).count();
                }
            }

            run.liveAndInHistory(source -> {
                run.open("jobs");
                browser.await(".tile", "3,999 succeeded");
                searchFilterAndSort(source);
                run.open("jobs");
                turnThePageAndComeBack();
                run.open("timeline");
                assertThat(browser.texts(".timeline .mark.failed")).isNotEmpty();
                assertThat(attemptsInSpans()).isGreaterThanOrEqualTo(3_999 * 8);
                browser.photograph(source + "-timeline-of-4000");
            });
        }
    }

    private void searchFilterAndSort(String source) throws IOException {
        browser.type("#text", "monthly");
        browser.await(".aside", "1–1 of 1");
        browser.photograph(source + "-search");
        browser.click("td a", "Monthly close");
        browser.await("title", "Monthly close, job 1234 · sales");
        browser.back();
        browser.await("title", "Jobs, \"monthly\" · sales");
        assertThat(browser.evaluate("document.querySelector('#text').value")).isEqualTo("monthly");

        browser.type("#text", Keys.chord(Keys.CONTROL, "a"), Keys.BACK_SPACE);
        browser.type("#status", "failed");
        browser.await("title", "Jobs, failed · sales");
        assertThat(browser.texts("td a")).containsExactly("report 77");

        browser.type("#status", Keys.HOME);
        browser.await("title", "Jobs · sales");
        browser.click("th a", "Started");
        browser.await("title", "latest first");
        assertThat(browser.texts("td a")).startsWith("report 3999", "report 3998");
        browser.click("th a", "Started");
        browser.await("title", "earliest first");
        assertThat(browser.texts("td a")).startsWith("report 0", "report 1");
        browser.click("th a", "Duration");
        browser.await("title", "longest first");
        assertThat(browser.texts(".features h2 a"))
                .endsWith(browser.texts("td a").get(0));
    }

    private void turnThePageAndComeBack() {
        browser.click(".aside a", "Next");
        browser.await("title", "Jobs, 201–400 of 4,000");
        browser.evaluate("[...document.querySelectorAll('td a')][150].scrollIntoView({block: 'center'})");
        Object scroll = browser.evaluate("scrollY");
        browser.click("td a", "report 3650");
        browser.await("h1", "report 3650");
        browser.back();
        browser.await("title", "Jobs, 201–400 of 4,000");
        browser.awaitThat("scrollY > 1000 && scrollY === " + scroll);
    }

    private int attemptsInSpans() {
        Object sum = browser.evaluate("d3.sum(document.querySelectorAll('.mark.span'),"
                + " span => span.dataset.tip.match(/([\\d,]+) attempt/)[1].replaceAll(',', ''))");
        return ((Number) sum).intValue();
    }

    private static void runQuickJobs(Run run, int from, int to) throws Exception {
        for (int i = from; i < to; i++) {
            run.cluster.submit(() -> 0, JobOptions.defaults().name("job " + i)).get();
        }
    }

    private static int pass(Gate gate) throws InterruptedException {
        gate.await();
        return 0;
    }

    private static int hang() throws InterruptedException {
        new CountDownLatch(1).await();
        return 0;
    }
}
