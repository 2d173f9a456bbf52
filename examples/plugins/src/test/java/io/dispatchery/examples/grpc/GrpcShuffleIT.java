package io.dispatchery.examples.grpc;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command, as it is installed, has no gRPC. It finds the transport and its libraries in {@code target/plugins}. */
class GrpcShuffleIT {
    @Test
    void shuffleCrossesProcessesUnderPlugins(@TempDir Path directory) throws Exception {
        String program = ShuffleProgram.class.getName();
        String jar = directory.resolve("program.jar").toString();
        String file = program.replace('.', '/') + ".class";
        ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, "--create", "--file", jar, "-C", "target/test-classes", file);

        Path messages = directory.resolve("messages");
        Process submit = new ProcessBuilder(
                        "sh", System.getProperty("dispatchery.command"), "submit",
                        "--plugins", "target/plugins", "--set", "transport=grpc",
                        "--backend", "process", "--executors", "2", "--cores", "1", "--memory", "256m",
                        "--class", program, jar)
                .redirectError(messages.toFile())
                .start();
        List<String> printed = submit.inputReader().lines().toList();

        assertEquals(0, submit.waitFor(), Files.readString(messages));
        assertEquals(List.of("grpc", "100000"), printed, Files.readString(messages));
    }
}
