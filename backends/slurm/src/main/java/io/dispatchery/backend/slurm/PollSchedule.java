package io.dispatchery.backend.slurm;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;

/** Says when to ask Slurm next. Each question loads its controller, so the pauses double while nothing changes. Thread-safe. */
final class PollSchedule {
    private static final long LEAST_INTERVAL = Duration.ofMillis(100).toNanos();
    private static final long URGENT_PAUSE = Duration.ofMillis(500).toNanos();
    private static final long LONGEST_PAUSE = Duration.ofSeconds(30).toNanos();

    private final long interval;
    private final long longest;
    private long pause;
    private long lastPoll = System.nanoTime();
    private boolean closed;

    PollSchedule(Duration interval) {
        this.interval = Math.max(LEAST_INTERVAL, NANOSECONDS.convert(interval));
        longest = Math.max(this.interval, LONGEST_PAUSE);
        pause = this.interval;
    }

    /** Something has changed, and more may follow. */
    synchronized void reset() {
        pause = Math.min(pause, interval);
        notifyAll();
    }

    /** Something waits for news, which Slurm may not have by the very next poll. */
    synchronized void hurry() {
        pause = Math.min(Math.min(pause, interval), URGENT_PAUSE);
        notifyAll();
    }

    synchronized void close() {
        closed = true;
        notifyAll();
    }

    /** The time from one poll to the next, as things stand. */
    synchronized long pauseNanos() {
        return pause;
    }

    /** Waits until a poll is due. Returns false once it is closed. */
    synchronized boolean await() throws InterruptedException {
        while (!closed && System.nanoTime() - lastPoll < pauseNanos()) {
            NANOSECONDS.timedWait(this, pauseNanos() - (System.nanoTime() - lastPoll));
        }
        lastPoll = System.nanoTime();
        pause = pause < longest / 2 ? 2 * pause : longest;
        return !closed;
    }
}
