package io.dispatchery.tests.code;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.tests.support.Processes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The property {@code jdk.util.jar.version} makes a JVM read jars as an older Java would. */
class MultiReleaseTest {
    private static final String APP = """
            public class App {
                static String see() throws Exception {
                    boolean hasClass;
                    try { hasClass = Class.forName("OnlyNew") != null; } catch (ClassNotFoundException e) { hasClass = false; }
                    return Library.version() + " " + hasClass + " " + (App.class.getResourceAsStream("new.txt") != null)
                            + " " + App.class.getClassLoader().resources("new.txt").count()
                            + " " + new String(App.class.getResource("both.txt").openStream().readAllBytes());
                }
                public static void main(String[] arguments) throws Exception {
                    try (var cluster = io.dispatchery.client.Dispatchery.builder().backend("process").cores(1).start()) {
                        System.out.println(cluster.submit(() -> see()).get());
                    }
                }
            }""";

    private static String library(String version) {
        return "public class Library { public static String version() { return \"" + version + "\"; } }";
    }

    @ParameterizedTest
    @CsvSource({"17, 9, old false false 0 old", "9, 17, new true true 1 new"})
    void executorResolvesAJarForItsOwnJava(int driver, int executor, String expected, @TempDir Path directory)
            throws Exception {
        Path classes = UserCode.compile(directory, Map.of("App.java", APP, "Library.java", library("old")));
        Path newer =
                UserCode.compile(directory, Map.of("Library.java", library("new"), "OnlyNew.java", "class OnlyNew {}"));
        UserCode.write(classes, "both.txt", "old");
        UserCode.write(newer, "both.txt", "new");
        UserCode.write(newer, "new.txt", "");
        Files.move(
                newer,
                Files.createDirectories(classes.resolve("META-INF/versions")).resolve("17"));

        assertThat(Jvm.run(
                        directory,
                        Processes.QUICK_START,
                        "-Djdk.util.jar.version=" + driver,
                        "-cp",
                        Processes.CLASS_PATH,
                        "io.dispatchery.cli.Main",
                        "submit",
                        "--set=progress=off",
                        "--set=executor.java.options=-Djdk.util.jar.version=" + executor,
                        "--class=App",
                        UserCode.jar(classes, "Multi-Release: true").toString()))
                .containsExactly(expected);
    }
}
