package io.dispatchery.standalone.worker;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.backend.launch.ExecutorLog;
import io.dispatchery.backend.launch.ExecutorProcess;
import io.dispatchery.backend.standalone.protocol.Booking;
import io.dispatchery.backend.standalone.protocol.StandaloneSettings;
import io.dispatchery.core.executor.ExecutorMain;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One executor's JVM, and the directory that it runs in. */
final class BookedExecutor {
    private static final String LOG = "executor.log";
    private static final int SERVED_BYTES = 256 << 10;

    final Booking booking;

    private final ExecutorProcess process;
    private final Path home;
    private @Nullable String finalLog;

    private BookedExecutor(Booking booking, ExecutorProcess process, Path home) {
        this.booking = booking;
        this.process = process;
        this.home = home;
    }

    /** Starts it with this JVM's {@code java}. Its standard input stays open for as long as this JVM lives. */
    static BookedExecutor start(Booking booking, ExecutorLaunch launch, String logLocation, WorkDirectory work)
            throws IOException {
        Path home = work.newHome();
        ExecutorProcess process = null;
        try {
            // An executor that loses its driver deletes its home, and the log has to outlast that.
            ExecutorLaunch own = launch.withHome(home.resolve("scratch").toString())
                    .withJavaOption("-D" + ExecutorMain.LIFELINE_PROPERTY + "=true");

            ProcessBuilder builder = new ProcessBuilder().directory(home.toFile());
            builder.environment().remove(StandaloneSettings.SECRET_VARIABLE);
            process = ExecutorProcess.start(builder, own, work.classPath(), home.resolve(LOG), logLocation);
            WorkDirectory.claim(home, process.handle());
            return new BookedExecutor(booking, process, home);
        } catch (IOException | RuntimeException e) {
            if (process != null) {
                process.kill();
            }
            WorkDirectory.delete(home);
            throw e;
        }
    }

    /** Waits for its end, deletes its directory, and says how it ended. */
    String awaitEnd() throws InterruptedException {
        String reason = process.awaitExit();
        synchronized (this) {
            finalLog = logTail();
        }
        WorkDirectory.delete(home);
        return reason;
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

    void drain() {
        process.terminate();
    }

    void kill() {
        process.kill();
    }
}
