package io.dispatchery.clusters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** What an operator does at a terminal: runs commands, looks around, and waits. */
final class Shell {
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private Shell() {}

    /** The lines that a command prints. It must succeed. */
    static List<String> run(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as("the status of %s", List.of(command)).isZero();
        return output.lines().toList();
    }

    /** The executor JVMs of an application on this machine, in whatever namespace. */
    static List<Long> processesOf(String applicationId) {
        return ProcessHandle.allProcesses()
                .map(ProcessHandle::pid)
                .filter(pid -> commandLine(pid).contains("--app-id\0" + applicationId))
                .toList();
    }

    private static String commandLine(long pid) {
        try {
            return new String(Files.readAllBytes(Path.of("/proc/" + pid + "/cmdline")), UTF_8);
        } catch (IOException e) {
            return "";
        }
    }

    static List<String> filesIn(Path directory, String regex) throws IOException {
        if (!Files.exists(directory)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.matches(regex))
                    .toList();
        }
    }

    /** Polls, since a manager's commands offer no event to wait on. */
    static void awaitSize(int size, Callable<List<?>> look) throws Exception {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        List<?> seen = look.call();
        for (; seen.size() != size && System.nanoTime() - deadline < 0; seen = look.call()) {
            Thread.sleep(100);
        }
        assertThat(seen).hasSize(size);
    }
}
