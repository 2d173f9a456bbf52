package io.dispatchery.core.protocol;

import java.util.concurrent.TimeUnit;

/**
 * How much work an executor is sent ahead, and how long either side may sit on a message.
 *
 * @param roundTripNanos between the executor and its driver, as the executor has measured it
 */
public record Pacing(long roundTripNanos) {
    /** That of an executor on the driver's machine, or of one that has yet to measure. */
    public static final Pacing NEAR = new Pacing(0);

    /**
     * How long a busy executor may hold a success, and the driver a launch, to send it along with others. It does not grow
     * with the round trip, since a queue must outlast the two together.
     */
    public static final long HOLD_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** A longer round trip counts as this, which bounds how long other jobs wait behind a queue. */
    private static final long LONGEST_ROUND_TRIP_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

    /** Work this short is done sooner where it is than another executor could be woken and fetch its input. */
    public static final long BRIEF_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

    /** Nothing more is queued on an executor that holds this many bytes of payloads and arguments. */
    public static final long QUEUE_BYTES = 1 << 20;

    /** About how long it takes to fetch a value from another executor and decode it. */
    public static final long FETCH_NANOS_PER_BYTE = 2;

    /**
     * The work that the executor may hold for each slot. A queue is refilled once the driver hears that half of it is gone, so
     * the other half must outlast a hold and a round trip. Half a round trip more allows for jitter.
     */
    public long queueNanos() {
        return 2 * HOLD_NANOS + 3 * Math.min(roundTripNanos, LONGEST_ROUND_TRIP_NANOS);
    }

    /** Longer tasks are not queued. */
    public long longestQueuedNanos() {
        return queueNanos() / 2;
    }

    /** The executor gives its queue back once an attempt has waited in it for this long. */
    public long maxWaitNanos() {
        return 3 * queueNanos();
    }
}
