package io.dispatchery.core.event;

import com.google.common.util.concurrent.Uninterruptibles;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Event.ApplicationEnded;
import io.dispatchery.api.event.Event.EventsLost;
import io.dispatchery.api.event.Listener;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** The thread that takes one listener's events to it, and what others may ask about how it is getting on. */
final class Delivery {
    private static final long IDLE = Long.MIN_VALUE;

    final Thread thread;

    private final String name;
    private final Listener listener;
    private final boolean takesRanges;
    private final boolean backPressure;
    private final ListenerQueue queue;
    private final long timeoutNanos;

    /** When the current call of a listener that applies back-pressure began. */
    private volatile long calledAt = IDLE;

    private volatile boolean abandoned;
    private boolean warned;

    Delivery(String name, Listener listener, ListenerQueue queue, long timeoutNanos, ThreadFactory threads) {
        this.name = name;
        this.listener = listener;
        this.takesRanges = listener.takesRanges();
        this.backPressure = listener.appliesBackPressure();
        this.queue = queue;
        this.timeoutNanos = timeoutNanos;
        this.thread = threads.newThread(this::deliver);
    }

    void offer(List<Event> events) {
        queue.offer(events, setsThePace());
    }

    boolean isBehind() {
        return backPressure && queue.isLong() && setsThePace();
    }

    /** An interrupt ends the wait, and stays set. */
    void awaitRoom() {
        try {
            boolean full = true;
            while (full && setsThePace()) {
                full = queue.awaitRoom();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean setsThePace() {
        return backPressure && nanosUntilStuck() > 0;
    }

    private long nanosUntilStuck() {
        long since = calledAt;
        return timeoutNanos - (since == IDLE ? 0 : System.nanoTime() - since);
    }

    void end() {
        queue.end();
    }

    /** Waits for the thread to end. If the listener is out of time, it loses what is left, and is interrupted. */
    void finish(long endedAt) {
        long nanos = timeoutNanos - (System.nanoTime() - endedAt);
        do {
            Uninterruptibles.joinUninterruptibly(thread, nanos, TimeUnit.NANOSECONDS);
            nanos = backPressure ? nanosUntilStuck() : 0;
        } while (nanos > 0 && thread.isAlive());
        if (thread.isAlive()) {
            abandoned = true;
            long lost = queue.discard();
            thread.interrupt();
            LoggerFactory.getLogger(ListenerBus.class)
                    .warn(
                            "the listener \"{}\" did not finish in time and has lost {} events; see the setting {}",
                            name,
                            lost,
                            ListenerBus.TIMEOUT.key());
        }
    }

    private void deliver() {
        Consumer<Event> tell = this::tell;
        try {
            while (queue.awaitMore()) {
                for (Event event = queue.poll(); event != null; event = queue.poll()) {
                    if (takesRanges) {
                        tell(event);
                    } else {
                        event.expand(tell);
                    }
                }
                guard(listener::onIdle);
            }
            tell(new ApplicationEnded(Instant.now()));
        } catch (InterruptedException e) {
            warn(e);
        } finally {
            guard(listener::close);
        }
    }

    private void tell(Event event) {
        guard(() -> {
            listener.onEvent(event);
            if (backPressure && !abandoned && event instanceof EventsLost lost) {
                LoggerFactory.getLogger(ListenerBus.class)
                        .warn("the listener \"{}\" was stuck or too slow, and has lost {} events", name, lost.count());
            }
        });
    }

    private void guard(Call call) {
        if (backPressure) {
            calledAt = System.nanoTime();
        }
        try {
            call.run();
        } catch (Throwable e) {
            warn(e);
        }
        if (backPressure) {
            calledAt = IDLE;
        }
        // Only closing may interrupt the delivery, not a listener that sets its own flag.
        if (Thread.interrupted() && abandoned) {
            Thread.currentThread().interrupt();
        }
    }

    private void warn(Throwable failure) {
        if (!warned) {
            warned = true;
            LoggerFactory.getLogger(ListenerBus.class)
                    .warn("the listener \"{}\" failed; its later failures are not shown", name, failure);
        }
    }

    private interface Call {
        void run() throws Exception;
    }
}
