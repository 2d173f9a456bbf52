package io.dispatchery.backend.slurm;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.backend.launch.ExecutorLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The executors' logs, in a directory that the driver shares with the nodes. Thread-safe. */
final class Logs {
    private final Path directory;
    private final boolean kept;
    private final String prefix;
    private final Set<Path> named = ConcurrentHashMap.newKeySet();

    Logs(String chosenDirectory, String jobName) {
        kept = !chosenDirectory.isEmpty();
        directory = Path.of(kept ? chosenDirectory : System.getProperty("user.home"))
                .toAbsolutePath();
        prefix = jobName + "-";
        try {
            if (!Files.isDirectory(directory)) {
                Files.createDirectories(directory);
            }
        } catch (IOException e) {
            throw new DispatcheryException(
                    "cannot make " + directory + " (" + e + "); see the setting slurm.log.dir", e);
        }
    }

    boolean areKept() {
        return kept;
    }

    Path of(String executorId) {
        Path log = directory.resolve(prefix + executorId + ".log");
        named.add(log);
        return log;
    }

    /** The end of an executor's log, as the end of a sentence. */
    String tail(String executorId) {
        try {
            return ExecutorLog.quote(of(executorId));
        } catch (IOException e) {
            return "; it left no log in " + directory + ", which the nodes must share (see the setting slurm.log.dir)";
        }
    }

    void deleteUnlessKept() {
        if (!kept) {
            named.forEach(log -> log.toFile().delete());
        }
    }
}
