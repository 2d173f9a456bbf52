package io.dispatchery.core.control;

import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Outcome;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The attempts that wait for a slot, in the ranges in which they were launched. */
final class Backlog {
    private final Deque<Range> ranges = new ArrayDeque<>();
    private int size;

    int size() {
        return size;
    }

    void add(Assignment.Launch launch) {
        add(launch, 0, launch.message().count());
    }

    private void add(Assignment.Launch launch, int from, int to) {
        if (from < to) {
            ranges.addLast(new Range(launch, from, to));
            size += to - from;
        }
    }

    /** Takes out the first attempt, if it needs no more than this many slots. */
    @Nullable
    Assignment pollFitting(int slots) {
        Range first = size == 0 || slots == 0 ? null : ranges.peekFirst();
        if (first == null || first.launch.stage().cores() > slots) {
            return null;
        }
        size--;
        if (++first.from == first.to) {
            ranges.removeFirst();
        }
        return new Assignment(first.launch, first.from - 1);
    }

    /** When the attempt that has waited for longest arrived. There must be one. */
    long oldestArrival() {
        return ranges.element().launch.receivedAt();
    }

    /** Takes out all attempts, to give them back. */
    void giveBack(Consumer<Outcome> report) {
        for (Range range : ranges) {
            report.accept(Outcome.unstarted(range.idAt(range.from), range.to - range.from, new Ending.Returned()));
        }
        clear();
    }

    /** Takes out these attempts, and reports each with this ending. */
    void remove(Set<Long> ids, Ending ending, Consumer<Outcome> report) {
        List<Range> before = List.copyOf(ranges);
        clear();
        for (Range range : before) {
            int keptFrom = range.from;
            for (int index = range.from; index < range.to; index++) {
                if (ids.contains(range.idAt(index))) {
                    add(range.launch, keptFrom, index);
                    keptFrom = index + 1;
                    report.accept(Outcome.unstarted(range.idAt(index), 1, ending));
                }
            }
            add(range.launch, keptFrom, range.to);
        }
    }

    void clear() {
        ranges.clear();
        size = 0;
    }

    private static final class Range {
        final Assignment.Launch launch;
        int from;
        final int to;

        Range(Assignment.Launch launch, int from, int to) {
            this.launch = launch;
            this.from = from;
            this.to = to;
        }

        long idAt(int index) {
            return launch.message().firstAttemptId() + index;
        }
    }
}
