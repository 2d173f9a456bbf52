package io.dispatchery.core.scheduler.plan;

import io.dispatchery.core.scheduler.cluster.ExecutorState;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The order in which a stage's ready partitions are launched: ranges, lined up by the executor or the hosts that they
 * prefer. A partition that is ready no more stays in its ranges until a reader passes over it.
 */
final class ReadyRanges {
    private final Line anywhere = new Line();
    private @Nullable Map<Object, Line> byPlace;

    /** Consecutive partitions that prefer the same place. */
    static final class Range {
        private int from;
        private int to;
        private @Nullable Range next;

        private Range(int from, int to) {
            this.from = from;
            this.to = to;
        }

        int from() {
            return from;
        }

        int to() {
            return to;
        }

        void dropBelow(int partition) {
            from = partition;
        }
    }

    /** The place that they prefer is an {@link ExecutorState}, the name of a host, or null. */
    void add(int from, int to, @Nullable Object place, boolean atFront) {
        Line line = anywhere;
        if (place != null) {
            byPlace = byPlace == null ? new LinkedHashMap<>() : byPlace;
            line = byPlace.computeIfAbsent(place, absent -> new Line());
        }
        line.add(from, to, atFront);
    }

    /** A range that prefers this executor or its host, or else one that prefers none, or else any. */
    @Nullable
    Range first(ExecutorState executor) {
        if (byPlace == null) {
            return anywhere.first();
        }
        Range range = firstAt(executor);
        range = range == null ? firstAt(executor.info().host()) : range;
        range = range == null ? anywhere.first() : range;
        for (Iterator<Line> lines = byPlace.values().iterator(); range == null && lines.hasNext(); ) {
            range = lines.next().first();
            if (range == null) {
                lines.remove();
            }
        }
        return range;
    }

    private @Nullable Range firstAt(Object place) {
        Line line = byPlace == null ? null : byPlace.get(place);
        return line == null ? null : line.first();
    }

    private static final class Line {
        private @Nullable Range head;
        private @Nullable Range tail;

        void add(int from, int to, boolean atFront) {
            Range end = atFront ? head : tail;
            if (end != null && end.to == from) {
                end.to = to;
                return;
            }
            Range range = new Range(from, to);
            if (end == null) {
                head = range;
                tail = range;
            } else if (atFront) {
                range.next = end;
                head = range;
            } else {
                end.next = range;
                tail = range;
            }
        }

        @Nullable
        Range first() {
            while (head != null && head.from == head.to) {
                head = head.next;
            }
            tail = head == null ? null : tail;
            return head;
        }
    }
}
