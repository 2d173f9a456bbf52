package io.dispatchery.core.output;

import java.util.HashMap;
import java.util.Map;

/**
 * A number of lines that jobs share. Once it is spent, the jobs that have printed little share as many again, so that a
 * chatty job cannot silence them. Not thread-safe.
 */
final class Quota {
    /** A long line counts once for each so many characters. */
    private static final int LINE_LENGTH = 200;

    /** A job has printed little if it has spent less than this part of the quota. */
    private static final int LITTLE_DIVISOR = 10;

    private final int lines;
    private final Map<Long, Integer> spentByJob = new HashMap<>();
    private int spent;

    Quota(int lines) {
        this.lines = lines;
    }

    /** Returns whether the job may have a line of this length, and counts it if so. */
    boolean take(long jobId, int length) {
        int own = spentByJob.getOrDefault(jobId, 0);
        if (spent >= (own < lines / LITTLE_DIVISOR ? 2 * lines : lines)) {
            return false;
        }
        int cost = 1 + length / LINE_LENGTH;
        spent += cost;
        spentByJob.put(jobId, own + cost);
        return true;
    }

    void renew() {
        spent = 0;
        spentByJob.clear();
    }
}
