package io.dispatchery.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.Listener;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.console.web.WebConsole;
import java.nio.file.Path;
import java.util.Map;

/** A real cluster with a live console and an event log, and the browser that looks at them. */
final class Run implements AutoCloseable {
    private static final Settings DEFAULTS = Settings.of(Map.of());

    final Dispatchery cluster;

    private final Browser browser;
    private final Path log;
    private WebConsole console = WebConsole.live(DEFAULTS);

    /** Looks at pages. The source is {@code live} or {@code history}. */
    interface Check {
        void run(String source) throws Exception;
    }

    Run(InBrowser test, Dispatchery.Builder builder) {
        browser = test.browser;
        log = test.directory.resolve("events.jsonl");
        cluster = builder.set("application.name", "sales")
                .set("event-log.file", log.toString())
                .plugin(Listener.named("watcher", console.listener()))
                .start();
    }

    /** On one executor in this JVM, with two slots. */
    Run(InBrowser test) {
        this(test, Dispatchery.builder().backend("local").cores(2));
    }

    void open(String page) {
        browser.open(console.address(), page);
    }

    /** Checks the live console, ends the application, and checks its history. No page may have logged an error. */
    void liveAndInHistory(Check check) throws Exception {
        check.run("live");
        end();
        check.run("history");
        assertThat(browser.errors()).isEmpty();
    }

    /** Ends the application. Pages then come from its history. */
    void end() {
        assertThat(browser.errors()).isEmpty();
        browser.leave();
        cluster.close();
        console = WebConsole.history(log, DEFAULTS);
    }

    @Override
    public void close() {
        browser.leave();
        cluster.close();
        console.close();
    }
}
