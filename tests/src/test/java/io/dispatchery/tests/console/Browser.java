package io.dispatchery.tests.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The Chromium on the PATH, at a laptop's size, to which nothing but loopback exists. */
final class Browser implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final int WIDTH = 1366;
    private static final int NARROW_WIDTH = 420;
    private static final int HEIGHT = 768;

    private final ChromeDriver driver;

    /** Skips the test if Chromium or its driver is missing, unless {@code REQUIRE_CHROMIUM} is set. */
    Browser() {
        Optional<File> chromium = onPath("chromium").or(() -> onPath("chromium-browser"));
        Optional<File> chromedriver = onPath("chromedriver");
        boolean found = chromium.isPresent() && chromedriver.isPresent();
        if (System.getenv("REQUIRE_CHROMIUM") != null) {
            assertThat(found).as("chromium and chromedriver are on the PATH").isTrue();
        }
        assumeTrue(found, "chromium and chromedriver are not on the PATH");
        ChromeOptions options = new ChromeOptions()
                .setBinary(chromium.orElseThrow())
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--no-proxy-server",
                        "--hide-scrollbars",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(chromedriver.orElseThrow())
                        .withTimeout(PATIENCE)
                        .build(),
                options);
    }

    /** Leaves the page, and undoes what a test may have changed. */
    void reset() {
        leave();
        setOffline(false);
        driver.resetInputState();
        prefer("light");
        resize(WIDTH, HEIGHT);
        errors();
    }

    void leave() {
        driver.get("about:blank");
    }

    void open(URI console, String page) {
        leave();
        driver.get(console + "#/" + page);
        await("main[data-page]", "");
    }

    /** Waits for an element that has the text, and returns all of its text. */
    String await(String selector, String text) {
        return (String) awaitScript(
                "return [...document.querySelectorAll(arguments[0])]"
                        + ".map(e => e.textContent).find(t => t.includes(arguments[1]))",
                selector,
                text);
    }

    /** Waits until the expression is true. */
    void awaitThat(String expression) {
        awaitScript("return (" + expression + ") || null", "page", expression);
    }

    /** Waits until the page has twice asked for its data, and so has shown the first answer if it is going to. */
    void awaitRefresh() {
        evaluate("performance.clearResourceTimings()");
        awaitThat(
                "performance.getEntriesByType('resource').filter(e => e.name.includes('api/application')).length > 1");
    }

    List<String> texts(String selector) {
        Object texts = driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector);
        return ((List<?>) texts).stream().map(String::valueOf).toList();
    }

    void click(String selector, String text) {
        ((WebElement) awaitScript(
                        "return [...document.querySelectorAll(arguments[0])].find(e => e.textContent.includes(arguments[1]))",
                        selector,
                        text))
                .click();
    }

    void hover(String selector) {
        new Actions(driver).moveToElement(find(selector)).perform();
    }

    void type(String selector, CharSequence... keys) {
        find(selector).sendKeys(keys);
    }

    /** Presses keys on the element that has the focus. */
    void press(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    void back() {
        driver.navigate().back();
    }

    void setOffline(boolean offline) {
        driver.executeCdpCommand("Network.enable", Map.of());
        driver.executeCdpCommand(
                "Network.emulateNetworkConditions",
                Map.of("offline", offline, "latency", 0, "downloadThroughput", -1, "uploadThroughput", -1));
    }

    void startDrag(String selector) {
        new Actions(driver).clickAndHold(find(selector)).moveByOffset(200, 0).perform();
    }

    void drop() {
        new Actions(driver).release().perform();
    }

    void dragAcross(String selector) {
        startDrag(selector);
        drop();
    }

    /** What the page has logged as an error since the last call: exceptions, refused loads and failed requests. */
    List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().equals(Level.SEVERE))
                .map(LogEntry::getMessage)
                .toList();
    }

    void prefer(String colorScheme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colorScheme))));
    }

    Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
    }

    /** Makes the window as narrow as a phone. */
    void narrow() {
        resize(NARROW_WIDTH, HEIGHT);
    }

    /** Saves the page in dark, narrow and light, if the system property {@code screenshots} names a directory. */
    void photograph(String name) throws IOException {
        String directory = System.getProperty("screenshots");
        if (directory != null) {
            for (String look : List.of("dark", "narrow", "light")) {
                int width = look.equals("narrow") ? NARROW_WIDTH : WIDTH;
                prefer(look.equals("dark") ? "dark" : "light");
                resize(width, HEIGHT);
                resize(width, Math.min(4 * HEIGHT, ((Number) evaluate("document.body.scrollHeight")).intValue()));
                Path file = Files.createDirectories(Path.of(directory)).resolve(name + "-" + look + ".png");
                Files.write(file, driver.getScreenshotAs(OutputType.BYTES));
            }
            resize(WIDTH, HEIGHT);
        }
    }

    @Override
    public void close() {
        driver.quit();
    }

    private WebElement find(String selector) {
        await(selector, "");
        return driver.findElement(By.cssSelector(selector));
    }

    private Object awaitScript(String script, String selector, String text) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        Object found;
        while ((found = driver.executeScript(script, selector, text)) == null) {
            if (System.nanoTime() > deadline) {
                throw new AssertionError("no " + selector + " with \"" + text + "\" in: " + texts("body") + errors());
            }
            driver.executeAsyncScript("setTimeout(arguments[0], 50)");
        }
        return found;
    }

    /** Returns once the charts have followed. */
    private void resize(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
        awaitThat("[...document.querySelectorAll('.chart')].every(chart =>"
                + " Math.abs(chart.parentNode.clientWidth - chart.clientWidth) < 40)");
    }

    static Optional<File> onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(directory -> new File(directory, program))
                .filter(File::canExecute)
                .findFirst();
    }
}
