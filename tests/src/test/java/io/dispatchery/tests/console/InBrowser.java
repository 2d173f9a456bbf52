package io.dispatchery.tests.console;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The tests of the console's pages, which share one browser. JUnit closes it after the last test of the run. */
@Timeout(600)
abstract class InBrowser {
    @TempDir
    Path directory;

    Browser browser;

    @RegisterExtension
    final BeforeEachCallback sharing = context -> browser = context.getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .computeIfAbsent(Browser.class, key -> new Browser(), Browser.class);

    @BeforeEach
    void resetBrowser() {
        browser.reset();
    }

    @AfterEach
    void leaveThePage() {
        if (browser != null) {
            browser.leave();
        }
    }
}
