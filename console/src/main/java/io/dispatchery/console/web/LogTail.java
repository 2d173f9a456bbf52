package io.dispatchery.console.web;

import io.dispatchery.backend.launch.ExecutorLog;
import io.dispatchery.console.model.Model.LogLocation;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Set;

/** The end of the log that a registered executor on this machine gave as its own. */
final class LogTail {
    private static final int BYTES = 64 << 10;
    private static final Set<String> THIS_MACHINE = Set.of("127.0.0.1", "::1", "0:0:0:0:0:0:0:1", "localhost");

    private LogTail() {}

    static Reply read(LogLocation location) {
        if (location.log().isEmpty()) {
            return Reply.notFound("This executor has no log file of its own.");
        }
        if (!THIS_MACHINE.contains(location.host())) {
            return Reply.notFound("This executor is on another machine. Open the log there.");
        }
        try {
            Path file = Path.of(location.log());
            // An executor's id may be part of the name, and must not lead out of the directory.
            if (!file.isAbsolute()
                    || !file.equals(file.normalize())
                    || !Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
                return Reply.notFound("There is no log file at that place.");
            }
            return Reply.text(HttpURLConnection.HTTP_OK, Reply.TEXT, ExecutorLog.tail(file, BYTES));
        } catch (IOException | InvalidPathException e) {
            return Reply.notFound("The log cannot be read: " + e);
        }
    }
}
