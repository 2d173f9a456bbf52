package io.dispatchery.core.scheduler.plan;

import io.dispatchery.core.scheduler.cluster.ExecutorState;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The order in which a stage's ready partitions are launched: ranges, lined up by the executor that holds their input.
 * A partition that is ready no more stays in its range until a reader passes over it.
 */
final class ReadyRanges {
    private final Line anywhere = new Line();
    private @Nullable Map<ExecutorState, Line> byHolder;

    /** Consecutive partitions that prefer the same executor. */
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

    void add(int from, int to, @Nullable ExecutorState holder, boolean atFront) {
        Line line = anywhere;
        if (holder != null) {
            byHolder = byHolder == null ? new LinkedHashMap<>() : byHolder;
            line = byHolder.computeIfAbsent(holder, absent -> new Line());
        }
        line.add(from, to, atFront);
    }

    /** A range that prefers this executor, or else one that prefers none, or else any. */
    @Nullable
    Range first(ExecutorState executor) {
        if (byHolder == null) {
            return anywhere.first();
        }
        Range range = byHolder.getOrDefault(executor, anywhere).first();
        range = range == null ? anywhere.first() : range;
        for (Iterator<Line> lines = byHolder.values().iterator(); range == null && lines.hasNext(); ) {
            range = lines.next().first();
            if (range == null) {
                lines.remove();
            }
        }
        return range;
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
