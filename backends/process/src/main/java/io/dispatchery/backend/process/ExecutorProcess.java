package io.dispatchery.backend.process;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorLog;
import io.dispatchery.api.backend.ExitCause;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One child JVM and its home directory, which holds its log and its scratch files. The scratch files go when it exits.
 * The log stays until the backend forgets it.
 */
final class ExecutorProcess {
    private static final String LOG = "executor.log";
    private static final int SIGNAL_BASE = 128;

    private final Process process;
    private final Path home;
    private @Nullable Thread watcher;

    private ExecutorProcess(Process process, Path home) {
        this.process = process;
        this.home = home;
    }

    static ExecutorProcess start(ExecutorLaunch launch, String classPath, Path scratch) throws IOException {
        Path parent = Files.isDirectory(scratch) ? scratch : Files.createDirectories(scratch);
        Path home =
                Files.createTempDirectory(parent.toAbsolutePath(), "dispatchery-executor-" + launch.executorId() + "-");
        List<String> command = launch.withHome(home.toString())
                .command(Path.of(System.getProperty("java.home"), "bin", "java").toString(), classPath);
        try {
            ProcessBuilder builder = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(home.resolve(LOG).toFile());
            builder.environment().putAll(launch.environment());
            builder.environment().putAll(launch.credentials());
            builder.environment()
                    .put(ExecutorLaunch.LOG_VARIABLE, home.resolve(LOG).toString());
            Process process = builder.start();
            process.getOutputStream().close();
            return new ExecutorProcess(process, home);
        } catch (IOException | RuntimeException e) {
            delete(home, file -> true);
            throw e;
        }
    }

    /** Tells of the exit, on a thread that ends with it. */
    void watch(Consumer<ExitCause> onExit) {
        watcher = new Thread(
                () -> {
                    try {
                        int status = process.waitFor();
                        onExit.accept(ExitCause.failed(describe(status) + logTail()));
                        delete(home, file -> !file.equals(home) && !file.equals(home.resolve(LOG)));
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                },
                "dispatchery-process-" + process.pid());
        watcher.setDaemon(true);
        watcher.start();
    }

    private static String describe(int status) {
        return "its process exited with status " + status
                + (status > SIGNAL_BASE ? " (signal " + (status - SIGNAL_BASE) + ")" : "");
    }

    private String logTail() {
        try {
            return ExecutorLog.quote(home.resolve(LOG));
        } catch (IOException e) {
            return "";
        }
    }

    /** Ends it, with whatever its tasks have started. */
    void kill() {
        if (process.isAlive()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
    }

    boolean hasEnded() {
        return watcher != null && !watcher.isAlive();
    }

    void awaitAndDelete(long deadline) {
        try {
            if (watcher != null) {
                TimeUnit.NANOSECONDS.timedJoin(watcher, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        delete(home, file -> true);
    }

    /** Deletes what it can. An executor that has lost its driver may be deleting the same files. */
    private static void delete(Path path, Predicate<Path> chosen) {
        File[] children = Files.isSymbolicLink(path) ? null : path.toFile().listFiles();
        for (File child : children == null ? new File[0] : children) {
            delete(child.toPath(), chosen);
        }
        if (chosen.test(path)) {
            path.toFile().delete();
        }
    }
}
