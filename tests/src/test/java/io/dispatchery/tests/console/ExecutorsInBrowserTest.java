package io.dispatchery.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.JobOptions;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Gate;
import io.dispatchery.tests.support.Processes;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the console says of executors: their slots, their silence and why they left. */
@Tag("large")
class ExecutorsInBrowserTest extends InBrowser {
    private static final String FATAL = "FATAL: the licence has expired";

    @Test
    void eachExecutorThatLeftHasItsOwnReasonAndLosses() throws Exception {
        try (Run run = new Run(this, Processes.builder(2))) {
            run.cluster.awaitExecutors(2, Await.PATIENCE);
            Gate gate = Gate.in(directory, "exit");
            Job<Integer> job = run.cluster.submit(() -> exitOnce(gate));
            run.open("executors");
            browser.await("tr", "1 / 1");
            String idle = (String) browser.evaluate("[...document.querySelectorAll('tr')]"
                    + ".find(row => row.textContent.includes('0 / 1')).querySelector('a').textContent");
            run.cluster.driver().removeExecutor(idle, "taken for maintenance");
            gate.open();
            job.get();

            run.liveAndInHistory(source -> {
                run.open("job?id=0");
                assertThat(browser.await(".finding", "status 3")).contains("1 attempt lost", FATAL);
                assertThat(browser.await(".finding", "taken for maintenance")).contains("no attempt lost");
                assertTheLastLineIsInSight(".finding");
                browser.await(".absent[data-tip*='status 3; its log ends: " + FATAL + "']", "");
                browser.photograph(source + "-departures");

                run.open("executors");
                assertTheLastLineIsInSight("td");
                browser.photograph(source + "-departed-executors");
            });
        }
    }

    @Test
    void aTaskOfTwoCoresTakesTwoSlots() throws Exception {
        try (Run run = new Run(this)) {
            Job<Boolean> job = run.cluster.submit(
                    () -> new CountDownLatch(1).await(1, TimeUnit.HOURS),
                    JobOptions.defaults().cores(2));

            run.open("jobs");
            assertThat(browser.await(".tile", "slots busy")).contains("2 of 2 slots busy");
            job.cancel(true);
        }
    }

    @Test
    void anExecutorIsNotSilentBetweenTwoRareHeartbeats() throws Exception {
        Dispatchery.Builder rare =
                Dispatchery.builder().set("heartbeat.interval", "1m").set("executor.timeout", "10m");
        try (Run run = new Run(this, rare)) {
            run.open("jobs");
            browser.awaitThat("[...document.querySelectorAll('.tile .value')]"
                    + ".some(e => e.textContent.endsWith(' s') && parseFloat(e.textContent) > 6)");

            run.open("executors");
            assertThat(browser.texts("td .badge")).containsExactly("active");
        }
    }

    private void assertTheLastLineIsInSight(String within) {
        assertThat(browser.await(within + " .quote", "loading table 99")).contains(FATAL);
        assertThat(browser.evaluate("(quote => quote.scrollHeight > quote.clientHeight"
                        + " && quote.firstChild.getBoundingClientRect().bottom - quote.getBoundingClientRect().bottom < 1)"
                        + "(document.querySelector('" + within + " .quote'))"))
                .isEqualTo(true);
    }

    private static int exitOnce(Gate gate) throws InterruptedException {
        gate.await();
        if (Processes.task().attemptNumber() == 0) {
            IntStream.range(0, 100).forEach(i -> System.out.println("loading table " + i + " of the warehouse"));
            System.out.println(FATAL);
            System.exit(3);
        }
        return 0;
    }
}
