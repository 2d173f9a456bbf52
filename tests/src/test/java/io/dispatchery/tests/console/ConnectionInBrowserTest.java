package io.dispatchery.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.cli.Main;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.JobOptions;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Gate;
import io.dispatchery.tests.support.Processes;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a page shows when its console ends, is paused or is out of reach. */
@Tag("large")
class ConnectionInBrowserTest extends InBrowser {
    /** Its job throws once the file that it is given exists, and nothing catches that. */
    public static final class Throwing {
        public static void main(String[] args) {
            Gate gate = new Gate(args[0]);
            Dispatchery.builder().start().range(1, 1).foreach(n -> {
                gate.await();
                throw new IllegalStateException("bad record");
            });
        }
    }

    @Test
    void thePageOfASubmittedProgramKeepsTheFailureThatEndedIt() throws Exception {
        Gate gate = Gate.in(directory, "throw");
        Process driver = submitAndWatch(gate);
        try {
            gate.open();
            assertThat(driver.waitFor()).isOne();

            browser.await("header", "The console has stopped");
            assertThat(browser.texts(".badge")).containsExactly("ended", "failed", "failed");
            browser.click(".finding.error summary", "Stack trace");
            assertThat(browser.await("details[open] pre", "bad record")).contains("Throwing.lambda$main");
            browser.photograph("failed-submit");
        } finally {
            driver.destroyForcibly();
        }
    }

    @Test
    void aPausedDriverIsNotLiveAndAKilledOneNotRunning() throws Exception {
        Process driver = submitAndWatch(Gate.in(directory, "never"));
        try {
            Processes.signal(driver.toHandle(), "STOP");
            browser.await("header .badge", "not answering");
            browser.await("header", "may be paused");
            browser.photograph("paused");

            Processes.signal(driver.toHandle(), "CONT");
            browser.await("header .badge", "live");
            assertThat(browser.texts(".badge")).containsExactly("live", "running", "running");
        } finally {
            driver.destroyForcibly();
        }
        browser.await("header", "cannot be reached");
        assertThat(browser.texts(".badge")).containsExactly("disconnected", "was running", "was running");
    }

    @Test
    void aBrowserThatWasOfflineReconnects() throws Exception {
        try (Run run = new Run(this)) {
            run.open("jobs");
            browser.setOffline(true);
            browser.await("header", "The browser is offline");
            run.cluster.submit(() -> 1, JobOptions.defaults().name("meanwhile")).get();

            browser.setOffline(false);
            browser.await("td a", "meanwhile");
            assertThat(browser.await("header", "live")).doesNotContain("offline");
        }
    }

    private Process submitAndWatch(Gate gate) throws Exception {
        Path messages = directory.resolve("messages");
        List<String> command = Processes.command(
                List.of(Processes.QUICK_START),
                Main.class,
                "submit",
                "--console",
                "--class",
                Throwing.class.getName(),
                directory.toString(),
                gate.path());
        Process driver = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(messages.toFile())
                .start();
        try {
            Await.until(() -> messages.toFile().length() > 0, "the console's address");
            String address = Files.readAllLines(messages).get(0).replace("Console: ", "");
            browser.open(URI.create(address), "jobs");
            browser.await(".tile", "slots busy");
            browser.await("td .badge", "running");
            return driver;
        } catch (Exception | AssertionError e) {
            driver.destroyForcibly();
            throw e;
        }
    }
}
