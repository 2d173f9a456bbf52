package io.dispatchery.standalone.worker;

import static java.util.stream.Collectors.joining;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorLog;
import io.dispatchery.api.backend.NodeSettings;
import io.dispatchery.backend.standalone.protocol.Booking;
import io.dispatchery.backend.standalone.protocol.StandaloneSettings;
import io.dispatchery.core.executor.ExecutorMain;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One executor's JVM, and the directory that it runs in. */
final class ExecutorProcess {
    private static final String LOG = "executor.log";
    private static final int SERVED_BYTES = 256 << 10;
    private static final int SIGNAL_BASE = 128;

    final Booking booking;

    private final Process process;
    private final Path home;
    private @Nullable String finalLog;

    private ExecutorProcess(Booking booking, Process process, Path home) {
        this.booking = booking;
        this.process = process;
        this.home = home;
    }

    /** Starts it with this JVM's {@code java}. Its standard input stays open for as long as this JVM lives. */
    static ExecutorProcess start(
            Booking booking, ExecutorLaunch launch, List<Path> plugins, String logLocation, WorkDirectory work)
            throws IOException {
        Path home = work.newHome();
        Process process = null;
        try {
            // An executor that loses its driver deletes its home, and the log has to outlast that.
            List<String> command =
                    new ArrayList<>(launch.withHome(home.resolve("scratch").toString())
                            .withJavaOption("-D" + ExecutorMain.LIFELINE_PROPERTY + "=true")
                            .command(
                                    Path.of(System.getProperty("java.home"), "bin", "java")
                                            .toString(),
                                    NodeSettings.driverClassPath().stream()
                                            .map(Path::toString)
                                            .collect(joining(File.pathSeparator))));
            plugins.forEach(directory -> command.addAll(List.of("--plugins", directory.toString())));
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(home.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(home.resolve(LOG).toFile());
            Map<String, String> environment = builder.environment();
            environment.remove(StandaloneSettings.SECRET_VARIABLE);
            environment.putAll(launch.environment());
            environment.putAll(launch.credentials());
            environment.put(ExecutorLaunch.LOG_VARIABLE, logLocation);
            process = builder.start();
            WorkDirectory.claim(home, process.toHandle());
            return new ExecutorProcess(booking, process, home);
        } catch (IOException | RuntimeException e) {
            if (process != null) {
                process.destroyForcibly();
            }
            WorkDirectory.delete(home);
            throw e;
        }
    }

    /** Waits for its end, deletes its directory, and says how it ended. */
    String awaitEnd() throws InterruptedException {
        int status = process.waitFor();
        String log;
        synchronized (this) {
            log = logTail();
            finalLog = log;
        }
        WorkDirectory.delete(home);
        return "its process exited with status " + status
                + (status > SIGNAL_BASE ? " (signal " + (status - SIGNAL_BASE) + ")" : "")
                + ExecutorLog.quote(log);
    }

    synchronized String logTail() {
        if (finalLog != null) {
            return finalLog;
        }
        try {
            return ExecutorLog.tail(home.resolve(LOG), SERVED_BYTES);
        } catch (IOException e) {
            return "(the log cannot be read: " + e + ")";
        }
    }

    /** Sends SIGTERM. By way of the handle, since {@link Process#destroy} would close its standard input too. */
    void drain() {
        process.toHandle().destroy();
    }

    void kill() {
        if (process.isAlive()) {
            WorkDirectory.kill(process.toHandle());
        }
    }
}
