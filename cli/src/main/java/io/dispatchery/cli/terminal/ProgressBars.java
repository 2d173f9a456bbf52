package io.dispatchery.cli.terminal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.console.model.FunctionState;
import io.dispatchery.console.model.Functions;
import io.dispatchery.console.model.StageProgress;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A line for each running stage, each function with unfinished calls, and each waiting job. They are drawn below the cursor, which then goes back, so that
 * erasing them never erases what the program has printed. Events and heartbeats are the clock.
 */
final class ProgressBars {
    private static final Duration FRAME = Duration.ofMillis(100);
    private static final Duration WORTH_SHOWING = Duration.ofMillis(200);
    private static final int MOST_LINES = 8;
    private static final int WIDTH = 24;
    private static final int NAME_WIDTH = 24;
    private static final String ERASE_BELOW = "\033[J";
    private static final String DOWN_OR_SCROLL = "\033D";
    private static final String UP = "\033[A";
    private static final String SAVE_AND_STOP_WRAPPING = "\0337\033[?7l";
    private static final String WRAP_AND_RESTORE = "\033[?7h\0338";

    private final PrintStream terminal;
    private final Map<Long, Bar> bars = new LinkedHashMap<>();
    private final Map<Long, String> waiting = new LinkedHashMap<>();
    private final Functions functions = new Functions();
    private Instant callsSince = Instant.EPOCH;
    private Instant nextFrame = Instant.EPOCH;
    private boolean showing;

    private static final class Bar {
        final String name;
        final StageProgress progress;
        final Instant start;
        long failures;

        Bar(Event.StageStarted started) {
            name = started.stage().name();
            progress = new StageProgress(started.stage().partitions());
            progress.started(started.partitionsToRun());
            start = started.time();
        }
    }

    ProgressBars(PrintStream terminal) {
        this.terminal = terminal;
    }

    /** The terminal, for frames and all else. What follows a frame erases it first, and the next frame draws below that. */
    static OutputStream erasedByWrites(OutputStream terminal) {
        byte[] frameEnd = WRAP_AND_RESTORE.getBytes(US_ASCII);
        return new FilterOutputStream(terminal) {
            private boolean afterFrame;

            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                if (afterFrame) {
                    out.write(ERASE_BELOW.getBytes(US_ASCII));
                }
                out.write(bytes, offset, length);
                int end = offset + length;
                afterFrame = Arrays.equals(
                        bytes, Math.max(offset, end - frameEnd.length), end, frameEnd, 0, frameEnd.length);
            }
        };
    }

    void add(Event event) {
        boolean wasIdle = functions.idle();
        callsSince = wasIdle ? event.time() : callsSince;
        Event folded = functions.fold(event);
        boolean urgent = folded == null ? showing && !wasIdle && functions.idle() : update(folded);
        if (urgent || !event.time().isBefore(nextFrame)) {
            nextFrame = event.time().plus(FRAME);
            draw(event instanceof Event.ApplicationEnded ? List.of() : lines(event.time()));
        }
    }

    /** Returns whether the change cannot wait for the next frame, which no event may bring. */
    private boolean update(Event event) {
        if (event instanceof Event.AttemptLaunched launched) {
            waiting.remove(launched.attempt().jobId());
            Bar bar = bars.get(launched.attempt().stageId());
            if (bar != null) {
                bar.progress.launched(launched.attempt(), 1);
            }
        } else if (event instanceof Event.AttemptEnded ended) {
            Bar bar = bars.get(ended.attempt().stageId());
            if (bar != null) {
                bar.progress.attemptsEnded(ended.attempt(), 1, ended.status());
                bar.failures += ended.status() == AttemptStatus.FAILED ? 1 : 0;
            }
        } else if (event instanceof Event.StageStarted started) {
            bars.put(started.stage().id(), new Bar(started));
        } else if (event instanceof Event.StageEnded ended) {
            bars.remove(ended.stageId());
            return bars.isEmpty();
        } else if (event instanceof Event.JobWaiting job) {
            waiting.put(job.jobId(), job.reason());
            return true;
        } else if (event instanceof Event.JobEnded ended) {
            return waiting.remove(ended.jobId()) != null;
        }
        return event instanceof Event.ApplicationEnded;
    }

    private List<String> lines(Instant now) {
        List<String> lines = new ArrayList<>();
        for (Bar bar : bars.values()) {
            Duration age = Duration.between(bar.start, now);
            if (lines.size() < MOST_LINES && age.compareTo(WORTH_SHOWING) >= 0) {
                lines.add(line(bar.name, bar.progress.done(), bar.progress.partitions(), age, bar.failures));
            }
        }
        if (Duration.between(callsSince, now).compareTo(WORTH_SHOWING) >= 0) {
            functions.all().stream()
                    .filter(function -> function.unfinished() > 0)
                    .limit(MOST_LINES - lines.size())
                    .forEach(function -> lines.add(line(function, now)));
        }
        waiting.entrySet().stream()
                .limit(MOST_LINES - lines.size())
                .forEach(job -> lines.add("job " + job.getKey() + " waits: " + job.getValue()));
        return lines;
    }

    private static String line(FunctionState function, Instant now) {
        long calls = function.ended() + function.unfinished();
        Duration age = Duration.between(function.start(), now);
        return line(function.name(), function.ended(), calls, age, function.ended(JobStatus.FAILED))
                + (function.waiting().isEmpty() ? "" : "  waits: " + function.waiting());
    }

    private static String line(String name, long done, long all, Duration age, long failures) {
        int filled = (int) (WIDTH * done / Math.max(1, all));
        return String.format(
                Locale.ROOT,
                "%-" + NAME_WIDTH + "." + NAME_WIDTH + "s [%s%s] %d/%d  %s%s",
                name,
                "=".repeat(filled),
                " ".repeat(WIDTH - filled),
                done,
                all,
                Summary.seconds(age),
                failures > 0 ? "  " + failures + " failed" : "");
    }

    private void draw(List<String> lines) {
        if (lines.isEmpty() && !showing) {
            return;
        }
        StringBuilder frame = new StringBuilder(ERASE_BELOW);
        showing = !lines.isEmpty();
        if (showing) {
            frame.append(DOWN_OR_SCROLL.repeat(lines.size()))
                    .append(UP.repeat(lines.size()))
                    .append(SAVE_AND_STOP_WRAPPING);
            lines.forEach(line -> frame.append("\r\n").append(line.replaceAll("\\p{Cc}", " ")));
            frame.append(WRAP_AND_RESTORE);
        }
        terminal.print(frame);
        terminal.flush();
    }
}
