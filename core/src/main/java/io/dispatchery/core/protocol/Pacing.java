package io.dispatchery.core.protocol;

import java.util.concurrent.TimeUnit;

/** How much work an executor is sent ahead, and how long either side may sit on a message. */
public final class Pacing {
    /** The work that an executor may hold for each slot: enough to hide a round trip to the driver. */
    public static final long QUEUE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** An executor gives its queue back once an attempt has waited in it for this long. */
    public static final long MAX_WAIT_NANOS = 3 * QUEUE_NANOS;

    /** How long a busy executor may hold a success, and the driver a launch, to send it along with others. */
    public static final long HOLD_NANOS = QUEUE_NANOS / 2;

    /** Work this short is done sooner where it is than another executor could be woken and fetch its input. */
    public static final long BRIEF_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

    /** Nothing more is queued on an executor that holds this many bytes of payloads and arguments. */
    public static final long QUEUE_BYTES = 1 << 20;

    /** About how long it takes to fetch a value from another executor and decode it. */
    public static final long FETCH_NANOS_PER_BYTE = 2;

    private Pacing() {}
}
