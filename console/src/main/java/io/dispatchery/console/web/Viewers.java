package io.dispatchery.console.web;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The open pages that show the application as running, so that they can see its end before the server stops. Thread-safe. */
final class Viewers {
    private static final int MOST = 64;
    private static final int LONGEST_ID = 64;

    /** A page asks each second. One that has not asked for this long is hidden or out of reach. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(4);

    private final Map<String, Long> lastAsked = new HashMap<>();

    synchronized void asked(String viewer) {
        long now = System.nanoTime();
        lastAsked.values().removeIf(time -> now - time > PATIENCE_NANOS);
        if (lastAsked.size() < MOST && !viewer.isEmpty() && viewer.length() <= LONGEST_ID) {
            lastAsked.put(viewer, now);
        }
    }

    /** The page has shown the end, or is closed. */
    synchronized void left(String viewer) {
        lastAsked.remove(viewer);
        notifyAll();
    }

    /** Returns at once if no page is open. */
    synchronized void awaitAll() throws InterruptedException {
        long start = System.nanoTime();
        while (!lastAsked.isEmpty()) {
            long latest = Math.min(start, Collections.max(lastAsked.values()));
            long left = latest + PATIENCE_NANOS - System.nanoTime();
            if (left <= 0) {
                return;
            }
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
    }
}
