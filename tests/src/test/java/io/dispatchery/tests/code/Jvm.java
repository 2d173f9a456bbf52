package io.dispatchery.tests.code;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One of the JDK's commands in a process of its own. */
record Jvm(Process process, Path output) implements AutoCloseable {
    static Jvm start(Path directory, Map<String, String> environment, String command, List<String> arguments)
            throws IOException {
        List<String> line = new ArrayList<>(arguments);
        line.add(0, Path.of(System.getProperty("java.home"), "bin", command).toString());
        Path output = Files.createTempFile(directory, "output", ".txt");
        ProcessBuilder builder =
                new ProcessBuilder(line).redirectErrorStream(true).redirectOutput(output.toFile());
        builder.environment().putAll(environment);
        Process process = builder.start();
        process.getOutputStream().close();
        return new Jvm(process, output);
    }

    /** The lines that {@code java} prints, on either stream. */
    static List<String> run(Path directory, String... arguments) throws Exception {
        try (Jvm java = start(directory, Map.of(), "java", List.of(arguments))) {
            return java.lines();
        }
    }

    /** Waits for a success. */
    List<String> lines() throws Exception {
        assertThat(process.waitFor(2, TimeUnit.MINUTES))
                .as("the JVM ends by itself")
                .isTrue();
        assertThat(process.exitValue()).as(Files.readString(output)).isZero();
        return Files.readAllLines(output);
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
