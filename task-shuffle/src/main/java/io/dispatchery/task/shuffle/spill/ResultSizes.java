package io.dispatchery.task.shuffle.spill;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Follows the heap that the results of one table of aggregates take, at a bounded cost for each update.
 *
 * <p>While results do not grow, it looks at one update in eight. Growth that it sees pays for looking at every update
 * for a while. A small result is measured at each look. A large one is charged with what was added to it, and is
 * measured again once the charges or its updates have added up. The same records always give the same figures.
 *
 * <p>The table keeps one note for each result: its size if it is small, and otherwise the complement of its index here.
 */
public final class ResultSizes {
    private static final int MEAN_GAP = 8;

    /** How much growth pays for one more look. A result may lag its true size by about this much. */
    private static final int BYTES_PER_LOOK = 64;

    /** A string or an array of this length is always looked at. */
    private static final int LONG_VALUE = 1 << 10;

    /** A result is large if measuring it takes more steps than this. */
    private static final int FEW_STEPS = 32;

    /** However great the charges, measuring a result costs at most this many steps for each of its updates. */
    private static final int MOST_STEPS_PER_UPDATE = 64;

    private final Footprint footprint;
    private final List<Large> large = new ArrayList<>(0);
    private long bytes;
    private long paidLooks;
    private int untilLook = 1;
    private int random;

    private static final class Large {
        long measured;
        long steps;
        long charged;
        long updates;
        int elements;

        /** Whether the last measurement found it about as large as the one before. */
        boolean steady;

        /** The last element that the result ended with. */
        @Nullable
        Object newest;
    }

    public ResultSizes(Footprint footprint) {
        this.footprint = footprint;
    }

    public long bytes() {
        return bytes;
    }

    /** Counts a new result, and returns its note. */
    public long added(@Nullable Object result) {
        return measure(0, result);
    }

    /** Counts that a value was folded into a result, and returns the result's new note. */
    public long updated(long note, @Nullable Object result, @Nullable Object value) {
        if (paidLooks > 0) {
            paidLooks--;
            return look(note, result, value, 1);
        }
        if (isLong(value)) {
            return look(note, result, value, 1);
        }
        if (--untilLook > 0) {
            return note;
        }
        // Even gaps would always miss the same keys, if keys come in turn.
        random = random * 1_664_525 + 1_013_904_223;
        untilLook = 1 + (random >>> 16) % (2 * MEAN_GAP - 1);
        return look(note, result, value, MEAN_GAP);
    }

    /** Results may have grown by this much, or may be about to. */
    public void expect(long growth) {
        paidLooks += Math.max(0, growth) / BYTES_PER_LOOK;
    }

    private static boolean isLong(@Nullable Object value) {
        return (value instanceof String text && text.length() >= LONG_VALUE)
                || (value instanceof byte[] array && array.length >= LONG_VALUE);
    }

    /** The weight is the number of updates that this one stands for. */
    private long look(long note, @Nullable Object result, @Nullable Object value, int weight) {
        if (note >= 0) {
            long before = bytes;
            long renewed = measure(note, result);
            expect(bytes - before);
            return renewed;
        }
        Large known = large.get((int) ~note);
        long growth = growthOf(known, result, value);
        expect(growth - BYTES_PER_LOOK);
        // A result that has stopped growing, such as a table of counts, is charged only for the small values seen.
        int times = known.steady && growth <= BYTES_PER_LOOK && elementsOf(result) == known.elements ? 1 : weight;
        bytes += times * growth;
        known.charged += times * growth;
        known.updates += times;
        if (known.updates >= known.steps
                || (known.charged >= known.measured && known.updates >= known.steps / MOST_STEPS_PER_UPDATE)) {
            long before = bytes;
            bytes -= known.measured + known.charged;
            record(known, result, footprint.ofResult(result));
            expect(bytes - before);
        }
        return note;
    }

    /** A function usually keeps the value, or else appends something that it has made from the value. */
    private long growthOf(Large known, @Nullable Object result, @Nullable Object value) {
        Object newest = footprint.lastElementOf(result);
        long growth = footprint.of(value);
        if (newest != known.newest && newest != value) {
            growth = Math.max(growth, footprint.of(newest));
        }
        known.newest = newest;
        return growth;
    }

    private long measure(long sizeBefore, @Nullable Object result) {
        long size = footprint.ofResult(result);
        bytes -= sizeBefore;
        if (footprint.steps() <= FEW_STEPS) {
            bytes += size;
            return size;
        }
        Large known = new Large();
        record(known, result, size);
        large.add(known);
        return ~(large.size() - 1);
    }

    private static int elementsOf(@Nullable Object result) {
        return result instanceof Collection<?> collection
                ? collection.size()
                : result instanceof Map<?, ?> map ? map.size() : 0;
    }

    private void record(Large known, @Nullable Object result, long size) {
        bytes += size;
        known.steady = size - known.measured < size / 16;
        known.elements = elementsOf(result);
        known.measured = size;
        known.steps = footprint.steps();
        known.charged = 0;
        known.updates = 0;
    }
}
