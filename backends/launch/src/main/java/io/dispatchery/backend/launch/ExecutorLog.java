package io.dispatchery.backend.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.backend.ExitCause;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** The end of an executor's log, to show or to quote in an {@link ExitCause}. */
public final class ExecutorLog {
    private static final int QUOTED = 2_000;

    private ExecutorLog() {}

    /** At most that many bytes from the end of the file. A link is refused, since a task could have put it there. */
    public static String tail(Path file, int bytes) throws IOException {
        try (SeekableByteChannel log = Files.newByteChannel(file, LinkOption.NOFOLLOW_LINKS)) {
            log.position(Math.max(0, log.size() - bytes));
            return new String(Channels.newInputStream(log).readNBytes(bytes), UTF_8);
        }
    }

    /** A clause to add to a reason, which quotes the end of the file. It is empty if there is nothing to quote. */
    public static String quote(Path file) throws IOException {
        return quote(tail(file, 2 * QUOTED));
    }

    /** The same clause, for a log that has been read already. */
    public static String quote(String log) {
        String end = log.stripTrailing();
        if (end.length() > QUOTED) {
            // The quote begins with a whole line, if it has one.
            int from = end.length() - QUOTED;
            end = end.substring(Math.max(from, end.indexOf('\n', from - 1)));
        }
        // A terminal that shows the reason must not obey what a task printed.
        end = end.replaceAll("\\e\\[[0-?]*[ -/]*[@-~]|[\\p{Cc}&&[^\\n\\t]]", "").strip();
        return end.isEmpty() ? "" : "; its log ends: " + end;
    }
}
