package io.dispatchery.core.event;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** Passes events to each listener, on a thread and through a bounded queue of that listener's own. */
public final class ListenerBus implements AutoCloseable {
    static final Setting<Integer> QUEUE_SIZE = Setting.integer(
            "listener.queue.size",
            200_000,
            1,
            100_000_000,
            "How many events may wait for one listener. A range of attempts is one.");
    static final Setting<Long> QUEUE_MEMORY = Setting.size(
            "listener.queue.memory", "64m", "About how much heap the events that wait for one listener may take.");
    static final Setting<Duration> TIMEOUT = Setting.duration(
            "listener.timeout",
            "10s",
            "How long jobs and `close()` wait for a listener that is stuck, as the event log is on a hung disk.");

    public static final List<Setting<?>> SETTINGS = List.of(QUEUE_SIZE, QUEUE_MEMORY, TIMEOUT);

    private final List<Delivery> deliveries = new CopyOnWriteArrayList<>();
    private final int capacity;
    private final long memory;
    private final long timeoutNanos;
    private final ThreadFactory threads;
    private volatile boolean closing;

    public ListenerBus(Settings settings, ThreadFactory threads) {
        this.capacity = settings.get(QUEUE_SIZE);
        this.memory = Math.max(1, settings.get(QUEUE_MEMORY));
        this.timeoutNanos = TimeUnit.NANOSECONDS.convert(settings.get(TIMEOUT));
        this.threads = threads;
    }

    public void add(String name, Listener listener) {
        Delivery delivery = new Delivery(name, listener, new ListenerQueue(capacity, memory), timeoutNanos, threads);
        deliveries.add(delivery);
        delivery.thread.start();
    }

    public boolean hasListeners() {
        return !deliveries.isEmpty();
    }

    /** Never waits for a listener. */
    public void publish(List<Event> events) {
        for (Delivery delivery : deliveries) {
            delivery.offer(events);
        }
    }

    /** Whether launches should wait for a listener that applies back-pressure. */
    public boolean isBehind() {
        for (Delivery delivery : deliveries) {
            if (delivery.isBehind()) {
                return true;
            }
        }
        return false;
    }

    /** Waits while such a listener is far behind, since new jobs make events even when nothing is launched. */
    public void keepPace() {
        if (isBehind() && deliveries.stream().noneMatch(delivery -> delivery.thread == Thread.currentThread())) {
            deliveries.forEach(Delivery::awaitRoom);
        }
    }

    /** Whether {@link #close} is waiting for a listener. */
    public boolean isClosing() {
        return closing;
    }

    /** Ends the application's events, and waits for the listeners to take in what is left. */
    @Override
    public void close() {
        closing = true;
        try {
            deliveries.forEach(Delivery::end);
            long endedAt = System.nanoTime();
            for (Delivery delivery : deliveries) {
                delivery.finish(endedAt);
            }
        } finally {
            closing = false;
        }
    }
}
