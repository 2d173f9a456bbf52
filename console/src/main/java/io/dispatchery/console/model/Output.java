package io.dispatchery.console.model;

import io.dispatchery.api.event.OutputLine;
import java.util.ArrayDeque;
import java.util.Deque;

/** The latest lines that a stage's tasks printed. */
final class Output extends Recent.Value {
    private static final int MOST_BYTES = 512 << 10;

    final Origin origin;
    final Deque<Line> lines = new ArrayDeque<>();

    /** How many lines executors left out to keep to their rate. */
    long omitted;

    /** How many lines made way for later ones. */
    long forgotten;

    private long bytes = 300;

    /** The sequence orders the lines of different stages. */
    record Line(long sequence, long time, long stage, int partition, String executor, String text) {
        long bytes() {
            return 150 + Text.bytes(executor) + Text.bytes(text);
        }

        Json json() {
            boolean ofATask = partition != OutputLine.NONE;
            return new Json()
                    .put("time", time)
                    .put("stage", ofATask ? stage : null)
                    .put("partition", ofATask ? partition : null)
                    .put("executor", executor)
                    .put("text", text);
        }
    }

    Output(Origin origin) {
        this.origin = origin;
    }

    void add(long sequence, long time, OutputLine printed) {
        Line line = new Line(
                sequence,
                time,
                origin.stage(),
                printed.partition(),
                Text.name(printed.executorId()),
                Text.reason(printed.text()));
        lines.addLast(line);
        bytes += line.bytes();
        for (; bytes > MOST_BYTES; forgotten++) {
            bytes -= lines.removeFirst().bytes();
        }
    }

    @Override
    long bytes() {
        return bytes;
    }

    @Override
    boolean active() {
        return false;
    }
}
