package io.dispatchery.core.rpc;

import io.dispatchery.api.rpc.RpcPeer;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/**
 * Measures the round trip to a peer, as the least of the latest pings: load and pauses only ever add to it. It is in
 * whole milliseconds, so on one machine or a fast network it is zero and stays so. Thread-safe.
 */
public final class RoundTrips {
    private static final int FIRST_SAMPLES = 4;
    private static final int KEPT_SAMPLES = 16;

    private final RpcPeer peer;
    private final long[] samples = new long[KEPT_SAMPLES];
    private long taken;
    private volatile long nanos;

    public RoundTrips(RpcPeer peer) {
        this.peer = peer;
    }

    /** The round trip is zero until it has been measured. */
    public long nanos() {
        return nanos;
    }

    /** Takes a sample, or the first few in a row, and then runs the action on the transport's thread. Never blocks. */
    public void measure(Runnable then) {
        var unused = Ping.send(peer).thenAccept(sample -> {
            if (add(sample)) {
                then.run();
            } else {
                measure(then);
            }
        });
    }

    /** Returns whether there are enough. */
    private synchronized boolean add(long sample) {
        samples[Math.floorMod(taken++, KEPT_SAMPLES)] = sample;
        if (taken < FIRST_SAMPLES) {
            return false;
        }
        long least = Arrays.stream(samples).limit(taken).min().orElseThrow();
        nanos = TimeUnit.MILLISECONDS.toNanos(TimeUnit.NANOSECONDS.toMillis(least));
        return true;
    }
}
