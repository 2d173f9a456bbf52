package io.dispatchery.tests.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.client.Job;
import io.dispatchery.tests.support.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** What the user's code printed and threw, where it is stuck and where its time goes, on executor processes. */
@Tag("large")
class UserCodeInBrowserTest extends InBrowser {
    private static final Object LEDGER = new Object();

    /** Only the first attempt on an executor meets the real error. */
    private static final class Rates {
        static final long EURO = load();

        private static long load() {
            System.out.println("looking for the rates library");
            System.loadLibrary("absent_rates");
            return 1;
        }
    }

    @Test
    void failuresShowTheirRecordTheirFirstErrorAndWhatWasPrinted() throws Exception {
        Path sales = Files.write(directory.resolve("sales.csv"), List.of("12", "7", "n/a" + "!".repeat(3_000), "31"));
        try (Run run = new Run(this, Processes.builder(1))) {
            assertThatThrownBy(() -> run.cluster
                            .textFile(sales)
                            .map(UserCodeInBrowserTest::parse)
                            .collect())
                    .isInstanceOf(JobFailedException.class);
            assertThatThrownBy(() ->
                            run.cluster.range(1, 1).map(n -> n * Rates.EURO).collect())
                    .isInstanceOf(JobFailedException.class);
            run.cluster.range(12, 3).foreach(UserCodeInBrowserTest::failOnce);

            run.liveAndInHistory(source -> {
                run.open("jobs");
                browser.await(".tile", "2 failed · 1 succeeded");
                browser.await("td", "on line 3 of " + sales);
                browser.photograph(source + "-failures");
                run.open("job?id=0");
                assertThat(browser.await(".finding.error mark", "on line 3 of " + sales))
                        .startsWith("in map at UserCodeInBrowserTest.java:");
                browser.await(".finding.error details[open]", "parsing a price of 3003 characters");
                browser.photograph(source + "-record");

                run.open("job?id=1");
                assertThat(browser.texts(".finding.error strong").get(0)).contains("NoClassDefFoundError");
                assertThat(browser.await(".finding.error", "The first error was another"))
                        .contains("absent_rates", "attempt 1", "Rates.load(", "looking for the rates library");
                browser.photograph(source + "-first-error");

                run.open("job?id=2");
                browser.await(".output", "order 11 in try 1");
                browser.click(".graph .node", "");
                assertThat(browser.await(".errors details[open]", "3 attempts java.io.IOException: timed out"))
                        .contains("UserCodeInBrowserTest.failOnce(", "order 0 in try 0", "order 8 in try 0");
                assertThat(browser.texts(".errors details")).hasSize(1);
                browser.photograph(source + "-retries");
                filterTheOutput();
            });
        }
    }

    private void filterTheOutput() {
        awaitLines(15);
        browser.click(".output a", "partition 1");
        awaitLines(5);
        browser.type("#text", "TRY 1");
        awaitLines(4);
        assertThat(browser.texts(".output code")).startsWith("order 4 in try 1").endsWith("order 7 in try 1");
        assertThat(browser.texts(".output .source")).allMatch(source -> source.matches(".* partition 1 executor \\S+"));
        browser.type("#executor", "nobody");
        browser.await(".card", "No line matches");
    }

    private void awaitLines(int count) {
        browser.awaitThat("document.querySelectorAll('.output .line').length === " + count);
    }

    @Test
    void linesThatWereLeftOutAreCounted() throws Exception {
        try (Run run = new Run(this, Processes.builder(1))) {
            run.cluster.range(50_000, 1).foreach(n -> System.out.println("order " + n));

            run.liveAndInHistory(source -> {
                run.open("job?id=0");
                browser.await(".footnote", "to keep to their rate");
                // The note counts the 500 lines that are shown, and then those kept, left out and forgotten.
                browser.awaitThat("d3.sum(document.querySelector('.footnote').textContent"
                        + ".replaceAll(',', '').match(/\\d+/g)) === 500 + 50000");
                browser.photograph(source + "-flood");
            });
        }
    }

    @Test
    void aStuckAttemptShowsItsStackAndItsStageAFlameGraph() throws Exception {
        try (Run run = new Run(this, Processes.builder(1).cores(2))) {
            Job<List<Long>> job =
                    run.cluster.range(2, 2).map(UserCodeInBrowserTest::book).collectAsync();
            run.open("job?id=0");
            assertThat(browser.await(".finding", "Its thread is"))
                    .contains("has been running for", "UserCodeInBrowserTest.book(");
            browser.await(".finding", "The hot method");
            browser.photograph("stuck-job");
            browser.click(".finding a", "Open flame graph");
            browser.await(".stacks", "Its thread is waiting for java.lang.Object");
            job.cancel(true);

            run.liveAndInHistory(source -> {
                run.open("job?id=0");
                browser.await(".title .badge", "cancelled");
                browser.click(".finding a", "Open flame graph");
                assertThat(browser.await(".stacks details", "which is held by"))
                        .contains("UserCodeInBrowserTest.book(");
                browser.await(".lead", "of the samples are in UserCodeInBrowserTest.");
                browser.photograph(source + "-flame");
                zoomByMouseAndKeyboard(source);
            });
        }
    }

    private void zoomByMouseAndKeyboard(String source) throws IOException {
        String price = ".flame a[data-tip*='Test.price']";
        String isWide = "document.querySelector(\"" + price + "\").getBBox().width"
                + " === document.querySelector('#frame-0').getBBox().width";
        browser.hover(price);
        assertThat(browser.await("#tip", UserCodeInBrowserTest.class.getName() + ".price"))
                .contains("% of all");
        browser.click(price, "");
        browser.awaitThat(isWide);
        browser.photograph(source + "-flame-zoomed");

        browser.press(Keys.ESCAPE);
        browser.awaitThat("!(" + isWide + ")");
        browser.press(Keys.ARROW_UP);
        browser.await("#tip", "Test.book");
        browser.press(Keys.ARROW_DOWN, Keys.ENTER);
        browser.awaitThat(isWide);
    }

    private static long parse(String price) {
        System.out.println("parsing a price of " + price.length() + " characters");
        return Long.parseLong(price);
    }

    private static void failOnce(long order) throws IOException {
        System.err.println("order " + order + " in try " + Processes.task().attemptNumber());
        if (Processes.task().attemptNumber() == 0) {
            throw new IOException("timed out");
        }
    }

    /** One attempt computes until it is killed, and holds the lock that the other waits for. */
    private static long book(long order) {
        synchronized (LEDGER) {
            return price(order);
        }
    }

    private static long price(long order) {
        long sum = 0;
        for (long i = order; !Thread.currentThread().isInterrupted(); i++) {
            sum += String.format("%,d", i).length();
        }
        return sum;
    }
}
