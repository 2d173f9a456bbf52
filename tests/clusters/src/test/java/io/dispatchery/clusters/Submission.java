package io.dispatchery.clusters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.clusters.program.ShuffleProgram;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/** {@link ShuffleProgram} in a jar of its own, running under {@code dispatchery submit}. */
final class Submission implements AutoCloseable {
    final Process process;
    final String applicationId;

    private final BufferedReader lines;
    private final Path errors;

    Submission(Manager manager, Path directory) throws Exception {
        Path jar = jar(directory);
        errors = directory.resolve("errors");
        List<String> command = command(manager, "submit");
        command.addAll(List.of("--class", ShuffleProgram.class.getName(), jar.toString()));
        process = new ProcessBuilder(command).redirectError(errors.toFile()).start();
        lines = process.inputReader(UTF_8);
        applicationId = expect("application");
    }

    /** Puts the programs in a jar in this directory. */
    static Path jar(Path directory) {
        Path jar = directory.resolve("program.jar");
        String folder = ShuffleProgram.class.getPackageName().replace('.', '/');
        ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, "cf", jar.toString(), "-C", "target/test-classes", folder);
        return jar;
    }

    /** A command with the options that choose this manager. */
    static List<String> command(Manager manager, String... words) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                "sh", Manager.PROJECT.resolve("cli/target/bin/dispatchery").toString()));
        command.addAll(List.of(words));
        command.addAll(List.of("--backend", manager.backend(), "--memory", "256m", "--set", "host=127.0.0.1"));
        manager.settings().forEach((key, value) -> command.addAll(List.of("--set", key + "=" + value)));
        return command;
    }

    /** Lets the program go on to its next step, and returns the rest of that step's line. */
    String next(String step) throws Exception {
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
        return expect(step);
    }

    /** Reading a pipe ignores the interrupt that ends a test, so the wait is done apart. */
    private String expect(String step) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + Shell.PATIENCE.toNanos();
        while (!lines.ready() && process.isAlive() && System.nanoTime() - deadline < 0) {
            Thread.sleep(20);
        }
        String line = lines.ready() ? lines.readLine() : "";
        if (!line.startsWith(step)) {
            close();
        }
        assertThat(line)
                .as("the program's errors: %s", Files.readString(errors))
                .startsWith(step);
        return line.substring(step.length()).strip();
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
