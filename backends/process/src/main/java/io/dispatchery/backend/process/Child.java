package io.dispatchery.backend.process;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.backend.launch.ExecutorProcess;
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
final class Child {
    private static final String LOG = "executor.log";

    private final ExecutorProcess process;
    private final Path home;
    private @Nullable Thread watcher;

    private Child(ExecutorProcess process, Path home) {
        this.process = process;
        this.home = home;
    }

    static Child start(ExecutorLaunch launch, List<Path> classPath, Path scratch) throws IOException {
        Path parent = Files.isDirectory(scratch) ? scratch : Files.createDirectories(scratch);
        Path home =
                Files.createTempDirectory(parent.toAbsolutePath(), "dispatchery-executor-" + launch.executorId() + "-");
        Path log = home.resolve(LOG);
        try {
            ExecutorProcess process = ExecutorProcess.start(
                    new ProcessBuilder(), launch.withHome(home.toString()), classPath, log, log.toString());
            process.closeInput();
            return new Child(process, home);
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
                        onExit.accept(ExitCause.failed(process.awaitExit()));
                        delete(home, file -> !file.equals(home) && !file.equals(home.resolve(LOG)));
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                },
                "dispatchery-process-" + process.handle().pid());
        watcher.setDaemon(true);
        watcher.start();
    }

    void kill() {
        process.kill();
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
