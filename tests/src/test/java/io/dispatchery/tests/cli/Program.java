package io.dispatchery.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.cli.Main;
import io.dispatchery.tests.support.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The dispatchery command in a process of its own. */
final class Program implements AutoCloseable {
    private final Process process;
    private final Path results;
    private final Path messages;

    Program(Path directory, List<String> command) throws IOException {
        results = Files.createTempFile(directory, "results", ".txt");
        messages = Files.createTempFile(directory, "messages", ".txt");
        process = new ProcessBuilder(command)
                .redirectOutput(results.toFile())
                .redirectError(messages.toFile())
                .start();
    }

    static List<String> command(List<String> javaOptions, Object... arguments) {
        List<String> options = new ArrayList<>(List.of(Processes.QUICK_START));
        options.addAll(javaOptions);
        return Processes.command(
                options, Main.class, Stream.of(arguments).map(Object::toString).toArray(String[]::new));
    }

    static Program start(Path directory, Object... arguments) throws IOException {
        return new Program(directory, command(List.of(), arguments));
    }

    /** Waits for a success, and returns the lines of its results. */
    List<String> results() throws Exception {
        assertThat(status()).as(Files.readString(messages)).isZero();
        return Files.readAllLines(results);
    }

    /** Waits for a failure, and returns its one message. */
    String failure() throws Exception {
        assertThat(status()).isNotZero();
        assertThat(results).isEmptyFile();
        assertThat(Files.readString(messages)).hasLineCount(1);
        return Files.readString(messages);
    }

    String firstMessage() throws Exception {
        while (!Files.readString(messages).contains("\n")) {
            assertThat(process.waitFor(20, TimeUnit.MILLISECONDS)).as("ended").isFalse();
        }
        return Files.readAllLines(messages).get(0);
    }

    String firstResult() throws Exception {
        while (!Files.readString(results).contains("\n")) {
            assertThat(process.waitFor(20, TimeUnit.MILLISECONDS))
                    .as(messages())
                    .isFalse();
        }
        return Files.readAllLines(results).get(0);
    }

    /** Waits for its results to hold the text, and returns them so far. */
    String awaitResult(String text) throws Exception {
        boolean ended = false;
        while (!Files.readString(results).contains(text)) {
            assertThat(ended).as(Files.readString(results) + messages()).isFalse();
            ended = process.waitFor(20, TimeUnit.MILLISECONDS);
        }
        return Files.readString(results);
    }

    void type(char key) throws IOException {
        process.getOutputStream().write(key);
        process.getOutputStream().flush();
    }

    String messages() throws IOException {
        return Files.readString(messages);
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    int status() throws InterruptedException {
        assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("ended").isTrue();
        return process.exitValue();
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
