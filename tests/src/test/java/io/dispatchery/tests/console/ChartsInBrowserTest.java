package io.dispatchery.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.JobOptions;
import io.dispatchery.client.Pair;
import io.dispatchery.tests.support.Processes;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Text fits where it is drawn, axes can be read, and a refresh leaves a drag alone. */
@Tag("large")
class ChartsInBrowserTest extends InBrowser {
    @Test
    void namesFitHeadingsStayWholeAndTicksDiffer() throws Exception {
        try (Run run = new Run(this)) {
            // The first task fails once, which makes the legend beside a heading long.
            run.cluster
                    .range(4, 4)
                    .map(n -> n / (n + Processes.task().attemptNumber()))
                    .filter(n -> n >= 0)
                    .mapToPair(n -> new Pair<>(n, n))
                    .reduceByKey(Long::sum, 2)
                    .with(JobOptions.defaults().name("WAREHOUSE_WWW_MEMBERSHIP_MONTHLY_SUMMARY"))
                    .collect();
            run.cluster.range(4, 4).count();
            run.end();

            run.open("job?id=0");
            browser.photograph("long-names");
            assertThat(browser.evaluate("[...document.querySelectorAll('.node text')].filter(text =>"
                            + " text.getBBox().x + text.getBBox().width > text.parentNode.firstChild.getBBox().width - 8)"
                            + ".map(text => text.textContent)"))
                    .isEqualTo(List.of());
            browser.narrow();
            assertThat(browser.evaluate("[...document.querySelectorAll('h2')].filter(e => e.clientHeight > 30)"
                            + ".map(e => e.textContent)"))
                    .isEqualTo(List.of());
            assertThat(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"))
                    .isEqualTo(true);

            run.open("job?id=1");
            browser.click(".graph .node", "");
            browser.await("h2", "Records in by partition");
            assertThat(browser.texts(".pair .card:last-child .axis:nth-of-type(2) text"))
                    .containsExactly("0", "1");

            run.open("timeline");
            long end = Long.parseLong((String) browser.evaluate("document.querySelector('.timeline').dataset.to"));
            run.open("timeline?from=" + (end - 40) + "&to=" + end);
            assertThat(browser.texts(".axis text")).hasSizeGreaterThan(1).doesNotHaveDuplicates();
        }
    }

    @Test
    void aRefreshLeavesAZoomThatIsBeingDragged() throws Exception {
        try (Run run = new Run(this)) {
            run.cluster.range(4, 4).count();
            run.open("timeline");

            browser.startDrag(".timeline");
            browser.awaitRefresh();
            assertThat(browser.evaluate("document.querySelector('.selection').getAttribute('width')"))
                    .isEqualTo("200");
            browser.drop();
            browser.await("a", "Reset zoom");
        }
    }
}
