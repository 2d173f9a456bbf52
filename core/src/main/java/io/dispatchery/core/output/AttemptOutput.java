package io.dispatchery.core.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.event.OutputLine;
import java.io.PrintStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one attempt prints, on its own thread and on those that it starts. Everything is made on first use, since most
 * attempts print nothing. Thread-safe.
 */
public final class AttemptOutput {
    private static final int LAST_LINES = 20;

    private final long jobId;
    private final long stageId;
    private final int partition;
    private final long attemptId;

    // Guarded by this object, which is never held while a stream is called.

    /** The sender is null once the attempt has ended, since a thread that it started keeps this object. */
    private @Nullable OutputSender sender;

    private @Nullable PrintStream out;
    private @Nullable PrintStream err;
    private @Nullable Deque<RawLine> last;

    AttemptOutput(OutputSender sender, long jobId, long stageId, int partition, long attemptId) {
        this.sender = sender;
        this.jobId = jobId;
        this.stageId = stageId;
        this.partition = partition;
        this.attemptId = attemptId;
    }

    /** Takes what this thread prints from now on. Returns what the caller must give to {@link #leave}. */
    public @Nullable AttemptOutput enter() {
        AttemptOutput before = StandardStreams.ATTEMPT.get();
        StandardStreams.ATTEMPT.set(this);
        return before;
    }

    public void leave(@Nullable AttemptOutput before) {
        StandardStreams.ATTEMPT.set(before);
    }

    /** Each of the two streams has lines of its own. Null once the attempt has ended. */
    synchronized @Nullable PrintStream stream(boolean error) {
        if (sender == null) {
            return null;
        }
        PrintStream stream = error ? err : out;
        if (stream == null) {
            stream = new PrintStream(new LineSplitter(this), false, UTF_8);
            if (error) {
                err = stream;
            } else {
                out = stream;
            }
        }
        return stream;
    }

    synchronized void add(RawLine line) {
        if (last == null) {
            last = new ArrayDeque<>();
        } else if (last.size() == LAST_LINES) {
            last.remove();
        }
        last.add(line);
        if (sender != null) {
            sender.offer(jobId, line);
        }
    }

    OutputLine mark(String executorId, String text) {
        return new OutputLine(executorId, jobId, stageId, partition, attemptId, text);
    }

    /** Sends the whole lines that its executor has queued, and the count of those left out. */
    void flush() {
        OutputSender open;
        synchronized (this) {
            open = sender;
        }
        if (open != null) {
            open.flushWithCount();
        }
    }

    /** Sends what is left, ahead of the attempt's outcome. */
    public void end() {
        OutputSender open;
        PrintStream[] streams;
        synchronized (this) {
            open = sender;
            if (open == null || (out == null && err == null)) {
                sender = null;
                return;
            }
            streams = new PrintStream[] {out, err};
        }
        for (PrintStream stream : streams) {
            if (stream != null) {
                stream.close();
            }
        }
        synchronized (this) {
            sender = null;
        }
        open.flush();
    }

    /** The end of what it printed, whether or not the rate let that through. */
    public synchronized List<String> lastLines() {
        return last == null ? List.of() : last.stream().map(RawLine::text).toList();
    }
}
