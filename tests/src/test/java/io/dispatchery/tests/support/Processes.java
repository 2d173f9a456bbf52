package io.dispatchery.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Dispatchery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Real executor processes, and the signals that a test sends to them. */
public final class Processes {
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    public static final String CLASS_PATH = System.getProperty("java.class.path");
    public static final String QUICK_START = "-XX:TieredStopAtLevel=1";

    private Processes() {}

    /** Executors with one slot each, in JVMs that start quickly. */
    public static Dispatchery.Builder builder(int executors) {
        return Dispatchery.builder()
                .backend("process")
                .executors(executors)
                .cores(1)
                .set("executor.memory", "256m")
                .set("executor.java.options", QUICK_START);
    }

    public static ProcessHandle of(Dispatchery cluster, String executorId) {
        return cluster.driver().cluster().executors().stream()
                .filter(executor -> executor.id().equals(executorId))
                .flatMap(executor -> ProcessHandle.of(executor.processId()).stream())
                .findFirst()
                .orElseThrow();
    }

    public static void signal(ProcessHandle process, String signal) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** A process whose parent is gone may stay in the table, with no command, if nobody reaps it. */
    public static void awaitEnd(ProcessHandle process) throws InterruptedException {
        Await.until(() -> !process.isAlive() || process.info().command().isEmpty(), "the end of " + process);
    }

    /** The command line that runs a main class of the tests in a JVM of its own. */
    public static List<String> command(List<String> javaOptions, Class<?> main, String... arguments) {
        // A class path among the options replaces this one.
        List<String> command = new ArrayList<>(List.of(JAVA, "-cp", CLASS_PATH));
        command.addAll(javaOptions);
        command.add(main.getName());
        command.addAll(List.of(arguments));
        return command;
    }

    /** Runs a main class of the tests in a JVM of its own, with its errors in its output. */
    public static Process java(Class<?> main, String... arguments) throws IOException {
        return new ProcessBuilder(command(List.of(QUICK_START), main, arguments))
                .redirectErrorStream(true)
                .start();
    }

    /** Runs a main class of the tests in a JVM with a heap of this size, and waits for it to succeed. */
    public static void runInHeap(String heap, Class<?> main) throws IOException, InterruptedException {
        Path output = Files.createTempFile("output", ".txt");
        Process process = new ProcessBuilder(command(List.of(QUICK_START, "-Xmx" + heap), main))
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            boolean ended = process.waitFor(10, TimeUnit.MINUTES);
            assertThat(ended && process.exitValue() == 0)
                    .as(Files.readString(output))
                    .isTrue();
        } finally {
            process.destroyForcibly();
            Files.delete(output);
        }
    }

    /** The attempt that the calling thread runs. */
    public static TaskContext task() {
        return TaskContext.current().orElseThrow();
    }
}
