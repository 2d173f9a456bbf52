package io.dispatchery.client.plan;

import io.dispatchery.client.io.RecordReader;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How far the source of some steps has come. The source counts here, and each of those steps is at the record that it
 * counted last. Steps after one that may read ahead have a position of their own, which only says "at or before".
 */
public final class Position {
    private String source = "";
    private int partition;
    private long count;
    private boolean ended;
    private @Nullable RecordReader<?> reader;

    /** The position of the steps that may be ahead of these, if the records come from such steps. */
    private @Nullable Position ahead;

    /** A position as it was at one moment. Making it reads nothing, since a function may catch many failures. */
    record Mark(Position position, long count, boolean exact) {
        String describe() {
            return (exact ? "on " : "at or before ") + position.describe(count);
        }
    }

    Position() {}

    void start(String newSource, int newPartition) {
        source = newSource;
        partition = newPartition;
        ahead = null;
    }

    Position newAhead() {
        ahead = new Position();
        return ahead;
    }

    String source() {
        return source;
    }

    /** Counts the record that the source is about to hand on. */
    public void advance() {
        count++;
    }

    /** Notes that the source has no more records. */
    public void end() {
        ended = true;
    }

    /** How many records the source has handed on. */
    public long count() {
        return count;
    }

    /** Sets the reader that can say where the last record came from, or null once it no longer can. */
    public void askOf(@Nullable RecordReader<?> current) {
        reader = current;
    }

    /** Marks the record that the steps are at, or returns null if they are at none. */
    @Nullable
    Mark mark() {
        Position first = this;
        while (first.ahead != null) {
            first = first.ahead;
        }
        boolean exact = ahead == null;
        return first.count == 0 || (exact && ended) ? null : new Mark(first, first.count, exact);
    }

    private String describe(long record) {
        String known;
        try {
            known = reader != null && record == count ? reader.describePosition() : null;
        } catch (Exception e) {
            known = null;
        }
        return known != null
                ? known
                : String.format(Locale.ROOT, "record %,d of partition %d of %s", record, partition, source);
    }
}
