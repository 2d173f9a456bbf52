package io.dispatchery.core.event;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Event.EventsLost;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The events that wait for one listener, bounded in number and in bytes. Thread-safe. */
final class ListenerQueue {
    /** Frequent events may fill the queue to its capacity. The rarer ones, which give them meaning, have this many more. */
    private static final int HEADROOM = 10_000;

    /** When it has caught up the listener rests this long, since waking it for each turn of a busy scheduler costs the most. */
    private static final long REST_MILLIS = 20;

    private final int capacity;
    private final long memory;
    private final Queue<Event> waiting = new ArrayDeque<>();
    private long bytes;
    private long taken;
    private long lost;

    /** The listener hears of the loss once it has taken this many events. */
    private long lostAt;

    /** A pause ends once this many events are taken, so heartbeats or output that outrun a listener cannot stop jobs for good. */
    private long pauseEndsAt;

    private boolean ended;
    private boolean resting;

    ListenerQueue(int capacity, long memory) {
        this.capacity = capacity;
        this.memory = memory;
    }

    /** With {@code paced}, jobs wait for this queue. That bounds the events of their progress, so none of those is dropped. */
    synchronized void offer(List<Event> events, boolean paced) {
        if (ended) {
            return;
        }
        boolean hadLost = lost > 0;
        for (Event event : events) {
            if (!fills(1) || mayOverfill(event, paced)) {
                waiting.add(event);
                bytes += EventSizes.bytes(event);
            } else {
                lost += EventSizes.count(event);
            }
        }
        if (!hadLost) {
            lostAt = taken + waiting.size();
        }
        if (taken >= pauseEndsAt && fills(4)) {
            pauseEndsAt = taken + waiting.size();
        }
        if (!resting || fills(8)) {
            notifyAll();
        }
    }

    private boolean mayOverfill(Event event, boolean paced) {
        if (event instanceof Event.ExecutorReported
                || event instanceof Event.OutputPrinted
                || event instanceof Event.StageSampled
                || event instanceof Event.AttemptStack) {
            return false;
        }
        boolean frequent = event instanceof Event.AttemptLaunched
                || event instanceof Event.AttemptEnded
                || event instanceof Event.RangeLaunched
                || event instanceof Event.RangeEnded
                || event instanceof Event.AttemptThrew;
        return paced || (!frequent && waiting.size() < capacity + HEADROOM && bytes - memory < memory / 4);
    }

    /** Whether at least one part in this many is full. */
    private boolean fills(int parts) {
        return (long) waiting.size() * parts >= capacity || bytes * parts >= memory;
    }

    /** Whether launches should wait. */
    synchronized boolean isLong() {
        return taken < pauseEndsAt && fills(4);
    }

    /** If new jobs should wait, waits a moment for room. Returns whether they still should. */
    @SuppressWarnings("WaitNotInLoop") // The caller has the loop.
    synchronized boolean awaitRoom() throws InterruptedException {
        long until = pauseEndsAt;
        if (taken < until && fills(2)) {
            wait(REST_MILLIS);
        }
        return taken < until && fills(2) && !ended;
    }

    /** The next event, or null if none waits. */
    synchronized @Nullable Event poll() {
        if (lost > 0 && taken >= lostAt) {
            Event notice = new EventsLost(Instant.now(), lost);
            lost = 0;
            return notice;
        }
        Event event = waiting.poll();
        if (event != null) {
            taken++;
            bytes -= EventSizes.bytes(event);
        }
        return event;
    }

    /** Rests, and then waits for an event. Returns false once all have been taken and no more will come. */
    @SuppressWarnings("WaitNotInLoop") // Waking early does no harm.
    synchronized boolean awaitMore() throws InterruptedException {
        if (taken > 0 && !ended && !fills(8)) {
            resting = true;
            wait(REST_MILLIS);
            resting = false;
        }
        while (waiting.isEmpty() && !ended) {
            wait();
        }
        return !waiting.isEmpty() || lost > 0;
    }

    synchronized void end() {
        ended = true;
        notifyAll();
    }

    /** Drops all that waits, and returns how many events the listener has lost and not heard of. */
    synchronized long discard() {
        for (Event event : waiting) {
            lost += EventSizes.count(event);
        }
        waiting.clear();
        bytes = 0;
        lostAt = taken;
        return lost;
    }
}
