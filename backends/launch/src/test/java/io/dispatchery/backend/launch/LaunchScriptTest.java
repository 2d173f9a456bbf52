package io.dispatchery.backend.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.settings.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LaunchScriptTest {
    private static final String AWKWARD = "a  'b' \"c\" $HOME $(echo d) `echo e` \\ ; & * #\n'";

    @Test
    void textStaysTextAndTheNodeFillsInItsName(@TempDir Path directory) throws Exception {
        Path java = Files.writeString(directory.resolve("my java"), "#!/bin/sh\nprintf '%s|' \"$TEXT\" \"$@\"");
        assertThat(java.toFile().setExecutable(true)).isTrue();
        ExecutorLaunch launch = launch(Map.of("TEXT", AWKWARD + "{{HOSTNAME}}"), AWKWARD, "'{{HOSTNAME}}'{{CORES}}");

        String script = LaunchScript.exec(launch, Settings.of(Map.of("node.java", java.toString())), "lib/*");

        String host = sh("uname -n").strip();
        assertThat(script).doesNotContain("hush");
        assertThat(sh(script))
                .isEqualTo(String.join(
                        "|", AWKWARD + host, AWKWARD, "'" + host + "'2", "-cp", "lib/*", "Main", "--id", "last", ""));
    }

    @Test
    void classPathLongerThanOneArgumentMayBeStarts(@TempDir Path directory) throws Exception {
        Path jar = Files.createFile(directory.resolve("found.jar"));
        String entries = "/no/such/library.jar:".repeat(7000) + AWKWARD + "\nEND\n:";
        ExecutorLaunch launch = launch(Map.of()).toBuilder()
                .mainClass(PrintsClassPath.class.getName())
                .build();
        Path script = Files.writeString(
                directory.resolve("script"),
                LaunchScript.exec(launch, Settings.of(Map.of()), "target/test-classes:" + entries + directory + "/*"));

        assertThat(sh("sh " + script + " last")).isEqualTo("target/test-classes:" + entries + jar + " --id last");
    }

    static final class PrintsClassPath {
        private PrintsClassPath() {}

        public static void main(String[] arguments) {
            System.out.print(System.getProperty("java.class.path") + " " + String.join(" ", arguments));
        }
    }

    @Test
    void nameThatAShellCannotSetIsRefused() {
        assertThatThrownBy(() -> LaunchScript.exports(Map.of("A;B", ""))).hasMessageContaining("\"A;B\"");
    }

    @Test
    void overheadIsATenthOfALargeHeapUnlessChosen() {
        ExecutorLaunch launch = launch(Map.of());
        assertThat(NodeSettings.mebibytes(launch, Settings.of(Map.of()))).isEqualTo(11 * 1024);
        assertThat(NodeSettings.mebibytes(launch, Settings.of(Map.of("executor.memory.overhead", "1k"))))
                .isEqualTo(10 * 1024 + 1);
    }

    private static ExecutorLaunch launch(Map<String, String> environment, String... options) {
        return ExecutorLaunch.builder("app", "1")
                .profile(ExecutorProfile.of(2, 10L << 30))
                .javaOptions(List.of(options))
                .mainClass("Main")
                .arguments(List.of("--id"))
                .environment(environment)
                .credentials(Map.of("S", "hush"))
                .build();
    }

    private static String sh(String script) throws Exception {
        Process process = new ProcessBuilder("sh", "-c", script, "sh", "last").start();
        return new String(process.getInputStream().readAllBytes(), UTF_8);
    }
}
