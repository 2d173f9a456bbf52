package io.dispatchery.core.scheduler.environment;

import static java.util.Objects.requireNonNull;

import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/**
 * The scheduler's two kinds of time, and timers on each. Timers run at ticks.
 *
 * <p>Executors and tasks are judged by {@link #now}, which stands still while the driver itself is paused, so that nobody
 * is found silent or slow for that. Users' deadlines and back-offs are in real time.
 */
public final class Clock {
    private final Effects effects;
    private final long longestStep;
    private final long origin;
    private final NavigableSet<Timer> timers = new TreeSet<>();
    private final NavigableSet<Timer> realTimers = new TreeSet<>();
    private long lastReading;
    private long now;
    private long nextTimerId;

    public Clock(Effects effects, long tickNanos) {
        this.effects = effects;
        this.longestStep = 3 * tickNanos;
        this.origin = effects.nanoTime();
    }

    /** Moves the time on, and runs the timers that are due. */
    public void tick() {
        long reading = realTime();
        now += Math.min(reading - lastReading, longestStep);
        lastReading = reading;
        runDue(realTimers, reading);
        runDue(timers, now);
    }

    private static void runDue(NavigableSet<Timer> timers, long time) {
        while (!timers.isEmpty() && timers.first().due < time) {
            requireNonNull(timers.pollFirst()).action.run();
        }
    }

    /** The time of the last tick, without the driver's pauses. */
    public long now() {
        return now;
    }

    /** As {@link #now}, but with the driver's pauses. */
    public long realTime() {
        return effects.nanoTime() - origin;
    }

    /** Runs the action once {@link #now} has moved on by this much. */
    public Timer after(long nanos, Runnable action) {
        return add(timers, now, nanos, action);
    }

    /** Runs the action once this much real time has passed. */
    public Timer afterRealTime(long nanos, Runnable action) {
        return add(realTimers, realTime(), nanos, action);
    }

    private Timer add(NavigableSet<Timer> set, long from, long nanos, Runnable action) {
        Timer timer = new Timer(set, from + Math.min(nanos, Long.MAX_VALUE - from), nextTimerId++, action);
        set.add(timer);
        return timer;
    }

    /** A length of time as errors show it. */
    public static String describe(long nanos) {
        long millis = TimeUnit.NANOSECONDS.toMillis(nanos);
        return millis % 1000 == 0 ? millis / 1000 + " s" : millis + " ms";
    }

    /** An action that waits for its time. */
    public static final class Timer implements Comparable<Timer> {
        private final Set<Timer> set;
        private final long due;
        private final long id;
        private final Runnable action;

        private Timer(Set<Timer> set, long due, long id, Runnable action) {
            this.set = set;
            this.due = due;
            this.id = id;
            this.action = action;
        }

        /** Does nothing if the timer has run. */
        public void cancel() {
            set.remove(this);
        }

        @Override
        public int compareTo(Timer other) {
            return due == other.due ? Long.compare(id, other.id) : Long.compare(due, other.due);
        }
    }
}
