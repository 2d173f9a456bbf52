package io.dispatchery.tests.code;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.core.executor.ExecutorMain;
import io.dispatchery.tests.support.Processes;
import java.io.ObjectInputFilter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Executor processes compute what the driver's JVM would. */
class JvmDefaultsTest {
    private static final List<String> OF_THE_DRIVER = List.of(
            "-Duser.timezone=Pacific/Kiritimati",
            "-Duser.language=de",
            "-Duser.country=DE",
            "-Dfile.encoding=ISO-8859-1",
            "-Djdk.serialFilter=!app.Forbidden",
            "-Dapp.password=swordfish");
    private static final String AS_ON_THE_DRIVER = "2024-03-01 1,50 ISO-8859-1 !app.Forbidden swordfish set false";

    @TempDir
    Path directory;

    /** Takes settings as its arguments. With the backend {@code external} it starts an executor with other defaults. */
    public static final class Program {
        private Program() {}

        public static void main(String[] settings) throws Exception {
            System.setProperty("app.mode", "set");
            Dispatchery.Builder builder = Processes.builder(1);
            Stream.of(settings).map(pair -> pair.split("=", 2)).forEach(pair -> builder.set(pair[0], pair[1]));
            Process external = null;
            try (Dispatchery cluster = builder.start()) {
                if (List.of(settings).contains("backend=external")) {
                    String url = cluster.driver().rpc().address().orElseThrow().toString();
                    List<String> own = List.of(Processes.QUICK_START, "-Duser.timezone=UTC", "-Dfile.encoding=UTF-8");
                    external = new ProcessBuilder(Processes.command(
                                    own, ExecutorMain.class, "--driver", url, "--id", "1", "--cores", "1"))
                            .inheritIO()
                            .start();
                }
                java.sql.Date day = java.sql.Date.valueOf("2024-03-01");
                System.out.println(cluster.submit(() -> String.format(
                                "%s %.2f %s %s %s %s %s",
                                day,
                                1.5,
                                Charset.defaultCharset(),
                                ObjectInputFilter.Config.getSerialFilter(),
                                System.getProperty("app.password"),
                                System.getProperty("app.mode"),
                                new String(Files.readAllBytes(Path.of("/proc/self/cmdline")), Charset.defaultCharset())
                                        .contains("swordfish")))
                        .get());
            }
            System.exit(external == null ? 0 : external.waitFor());
        }
    }

    private List<String> run(Map<String, String> environment, String... settings) throws Exception {
        List<String> arguments = new ArrayList<>(OF_THE_DRIVER);
        arguments.addAll(List.of(Processes.QUICK_START, "-cp", Processes.CLASS_PATH, Program.class.getName()));
        arguments.addAll(List.of(settings));
        try (Jvm driver = Jvm.start(directory, environment, "java", arguments)) {
            return driver.lines();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"process", "external"})
    void executorTakesOverTheDriversDefaults(String backend) throws Exception {
        assertThat(run(Map.of(ExecutorLaunch.SECRET_VARIABLE, "a secret"), "backend=" + backend))
                .containsExactly(AS_ON_THE_DRIVER);
    }

    @Test
    void executorsJavaOptionsWin() throws Exception {
        String options = "-Duser.timezone=UTC -Duser.language=en -Dfile.encoding=UTF-8 -Dapp.mode=own -XX:+UseG1GC";

        assertThat(run(Map.of("JDK_JAVA_OPTIONS", "-XX:+UseSerialGC"), "executor.java.options=" + options))
                .endsWith("2024-02-29 1.50 UTF-8 !app.Forbidden swordfish own false");
    }

    @ParameterizedTest
    @ValueSource(strings = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"})
    void collectorThatTheEnvironmentChoosesDoesNotEndAnExecutor(String variable) throws Exception {
        assertThat(run(Map.of(variable, "-XX:+UseG1GC"))).endsWith(AS_ON_THE_DRIVER);
    }

    @Test
    void executorThatCannotHaveTheCharsetSaysSo() throws Exception {
        assertThatThrownBy(() ->
                        run(Map.of(), "executor.env=_JAVA_OPTIONS=-Dfile.encoding=UTF-8", "executor.start.failures=1"))
                .hasMessageContaining("cannot have the driver's default charset ISO-8859-1");
    }

    @Test
    void leastHeapInTheEnvironmentDoesNotEndAnExecutor() throws Exception {
        assertThat(run(Map.of("JAVA_TOOL_OPTIONS", "-Xms512m"))).endsWith(AS_ON_THE_DRIVER);
    }
}
