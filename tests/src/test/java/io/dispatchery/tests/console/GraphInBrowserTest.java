package io.dispatchery.tests.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.Actor;
import io.dispatchery.client.Completions;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.JobOptions;
import io.dispatchery.client.Ref;
import io.dispatchery.tests.support.Processes;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A task graph, which the console shows by function. */
@Tag("large")
class GraphInBrowserTest extends InBrowser {
    @Test
    void callsAreCountedByFunctionAndAFailureHeadsTheFirstPage() throws Exception {
        try (Run run = new Run(this, Processes.builder(1).cores(2))) {
            Dispatchery cluster = run.cluster;
            cluster.range(10, 2).count();
            Ref<long[]> data = cluster.compute(GraphInBrowserTest::load);
            var unused = Completions.of(List.of(data)).take();
            cluster.driver().removeExecutor("1", "the test takes it");
            Ref<Integer> size = cluster.compute(data, GraphInBrowserTest::size);
            List<Ref<Integer>> squares = Stream.generate(() -> cluster.compute(size, GraphInBrowserTest::square))
                    .limit(2_000)
                    .toList();
            assertThat(cluster.compute(squares, List::size).get()).isEqualTo(2_000);
            assertThat(data.get()).hasSize(10_000);
            JobOptions parent = JobOptions.defaults().name("parent");
            assertThat(cluster.compute(
                                    () -> cluster.compute(GraphInBrowserTest::child)
                                            .get(),
                                    parent)
                            .get())
                    .isOne();
            try (Actor<List<Integer>> list = cluster.actor(ArrayList::new)) {
                assertThat(list.call(List::isEmpty).get()).isTrue();
            }
            Ref<Integer> bad = cluster.compute(
                    size, GraphInBrowserTest::check, JobOptions.defaults().tries(2));
            assertThatThrownBy(bad::get).isInstanceOf(ExecutionException.class);

            run.liveAndInHistory(source -> {
                run.open("jobs");
                assertThat(browser.await(".finding.error", "checking 10000"))
                        .contains("1 call failed: java.lang.IllegalStateException: too many");
                browser.await(".tile", "Jobs11 succeeded");
                assertThat(row("::square")).startsWith("0", "0", "2,000", "0", "0");
                assertThat(row("::size")).startsWith("0", "0", "1", "0", "0");
                assertThat(row("::check")).startsWith("0", "0", "0", "1", "0").endsWith("1", "0");
                assertThat(row("::load")).startsWith("0", "0", "1", "0", "0").endsWith("0", "1");
                assertThat(row("parent")).startsWith("0", "0", "1");
                assertThat(row("::child")).startsWith("0", "0", "1");
                assertThat(row("(get)")).startsWith("0", "0", "1");
                assertThat(row("List::isEmpty")).startsWith("0", "0", "1");
                browser.photograph(source + "-functions");

                browser.click(".functions a", "::check");
                assertThat(browser.await(".errors details[open]", "2 attempts"))
                        .contains("GraphInBrowserTest.check(", "attempt 2", "checking 10000");
                browser.await(".output .source", "call ");
                browser.photograph(source + "-failed-function");

                run.open("timeline");
                browser.await(".mark.span[data-tip^='Function GraphInBrowserTest::square']", "");
                browser.await(".mark.recomputation[data-tip^='Function GraphInBrowserTest::load, call']", "");
                browser.photograph(source + "-graph-timeline");
            });
        }
    }

    @Test
    void callsThatHangOrCannotStartHeadTheFirstPage() throws Exception {
        try (Run run = new Run(this, Processes.builder(1).cores(2).set("placement.timeout", "10m"))) {
            List<Ref<Long>> calls = Stream.generate(() -> run.cluster.<Long>compute(GraphInBrowserTest::search))
                    .limit(5)
                    .toList();
            Ref<long[]> stuck = run.cluster.compute(
                    GraphInBrowserTest::load, JobOptions.defaults().resource("gpu", 1));

            run.open("jobs");
            assertThat(browser.await(".finding", "Its thread is"))
                    .contains("of function GraphInBrowserTest::search has been running for", "Test.search(");
            assertThat(browser.await(".finding", "1 call cannot start yet")).contains("gpu");
            assertThat(row("::search")).startsWith("3", "2", "0");
            browser.photograph("hung-calls");
            browser.click(".finding a", "Open function");
            browser.await(".card", "Running calls");
            browser.awaitThat("document.querySelectorAll('.stacks details').length === 2");
            browser.await(".flame", "Test.search");
            browser.photograph("hung-function");

            stuck.close();
            calls.forEach(call -> call.cancel(true));
            run.liveAndInHistory(source -> {
                run.open("jobs");
                browser.await(".tile", "6 cancelled");
                browser.click(".functions a", "::search");
                browser.await(".lead", "of the samples are in GraphInBrowserTest.search");
                browser.await(".stacks", "When last seen");
                browser.photograph(source + "-cancelled-function");
            });
        }
    }

    /** The cells of a function's row, after its name. */
    private List<String> row(String name) {
        List<String> cells = browser.texts(".functions td");
        int first = cells.indexOf(browser.await(".functions td", name)) + 1;
        return cells.subList(first, first + browser.texts(".functions th").size() - 1);
    }

    private static long[] load() {
        return new Random(1).longs(10_000).toArray();
    }

    private static int size(long[] data) {
        return data.length;
    }

    private static int square(int n) {
        return n * n;
    }

    private static int child() {
        return 1;
    }

    private static int check(int size) {
        System.out.println("checking " + size);
        throw new IllegalStateException("too many");
    }

    private static long search() {
        long sum = 0;
        while (!Thread.currentThread().isInterrupted()) {
            sum += String.format("%,d", sum).length();
        }
        return sum;
    }
}
