package io.dispatchery.core.output;

import java.io.OutputStream;
import java.util.Arrays;

/** Cuts one stream of an attempt into lines, and keeps a bounded start of each. The print stream around it locks it. */
final class LineSplitter extends OutputStream {
    private static final int MOST_BYTES = 4_000;

    private final AttemptOutput attempt;
    private final byte[] start = new byte[MOST_BYTES];
    private long length;

    /** Whether a carriage return has just ended a line, so that a line feed would not end another. */
    private boolean afterReturn;

    LineSplitter(AttemptOutput attempt) {
        this.attempt = attempt;
    }

    /** A carriage return ends a line too, since progress meters print no other break. */
    @Override
    public void write(int value) {
        byte next = (byte) value;
        boolean endedByReturn = afterReturn;
        afterReturn = next == '\r' && (endedByReturn || length > 0);
        if (next == '\r') {
            close();
        } else if (next != '\n') {
            if (length < MOST_BYTES) {
                start[(int) length] = next;
            }
            length++;
        } else if (!endedByReturn) {
            endLine();
        }
    }

    @Override
    public void write(byte[] bytes, int offset, int count) {
        for (int i = 0; i < count; i++) {
            write(bytes[offset + i]);
        }
    }

    /** Passes on a line that has no break. */
    @Override
    public void close() {
        if (length > 0) {
            endLine();
        }
    }

    private void endLine() {
        RawLine line = new RawLine(attempt, Arrays.copyOf(start, (int) Math.min(length, MOST_BYTES)), length);
        length = 0;
        attempt.add(line);
    }
}
