package io.dispatchery.backend.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.backend.ExecutorLaunch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExecutorProcessTest {
    @TempDir
    Path directory;

    private static ExecutorProcess start(Path log, String... arguments) throws Exception {
        return start(log, List.of(), arguments);
    }

    private static ExecutorProcess start(Path log, List<String> jars, String... arguments) throws Exception {
        ExecutorLaunch launch = ExecutorLaunch.builder("app", "1")
                .classPath(jars)
                .mainClass(Child.class.getName())
                .arguments(List.of(arguments))
                .credentials(Map.of("WORD", "hush"))
                .build();
        List<Path> classPath = List.of(Path.of(
                Child.class.getProtectionDomain().getCodeSource().getLocation().toURI()));
        return ExecutorProcess.start(new ProcessBuilder(), launch, classPath, log, "elsewhere");
    }

    @Test
    void reasonHasTheStatusAndTheEndOfTheLog() throws Exception {
        assertThat(start(directory.resolve("log")).awaitExit())
                .isEqualTo("its process exited with status 37; its log ends: hush elsewhere");
    }

    @Test
    void classPathMayBeLongerThanAnArgument() throws Exception {
        List<String> jars = Collections.nCopies(1_500, "/a \"b\" #c\\" + "d".repeat(90) + ".jar");

        assertThat(start(directory.resolve("log"), jars).awaitExit()).contains("status 37");
    }

    @Test
    void killEndsWhatTheProcessStarted() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            ExecutorProcess parent = start(directory.resolve("log"), "parent", Integer.toString(server.getLocalPort()));
            try (Socket grandchild = server.accept()) {
                parent.kill();
                assertThat(grandchild.getInputStream().read()).isEqualTo(-1);
            }
            assertThat(parent.awaitExit()).startsWith("its process exited with status 137 (signal 9)");
        }
    }

    /** With no arguments it exits. As a parent it starts another, which holds a connection to the port. */
    static final class Child {
        public static void main(String[] arguments) throws IOException, InterruptedException {
            if (arguments.length == 0) {
                System.err.println(System.getenv("WORD") + " " + System.getenv(ExecutorLaunch.LOG_VARIABLE));
                Runtime.getRuntime().halt(37);
            } else if (arguments[0].equals("parent")) {
                String java =
                        Path.of(System.getProperty("java.home"), "bin", "java").toString();
                new ProcessBuilder(
                                java,
                                "-cp",
                                System.getProperty("java.class.path"),
                                Child.class.getName(),
                                "child",
                                arguments[1])
                        .start()
                        .waitFor();
            } else {
                try (Socket test = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[1]))) {
                    test.getInputStream().readAllBytes();
                }
            }
        }
    }
}
