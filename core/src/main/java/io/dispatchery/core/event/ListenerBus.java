package io.dispatchery.core.event;

import com.google.common.util.concurrent.Uninterruptibles;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;

/** Passes events to each listener, on a thread and through a bounded queue of that listener's own. */
public final class ListenerBus implements AutoCloseable {
    static final Setting<Integer> QUEUE_SIZE = Setting.integer(
            "listener.queue.size",
            200_000,
            1,
            100_000_000,
            "How many events may wait for one listener before it loses some.");
    public static final List<Setting<?>> SETTINGS = List.of(QUEUE_SIZE);

    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final List<ListenerQueue> queues = new CopyOnWriteArrayList<>();
    private final int capacity;
    private final ThreadFactory threads;

    public ListenerBus(Settings settings, ThreadFactory threads) {
        this.capacity = settings.get(QUEUE_SIZE);
        this.threads = threads;
    }

    public void add(String name, Listener listener) {
        ListenerQueue queue = new ListenerQueue(name, listener, capacity, threads);
        queues.add(queue);
        queue.thread.start();
    }

    public boolean hasListeners() {
        return !queues.isEmpty();
    }

    /** Never waits for a listener. */
    public void publish(List<Event> events) {
        for (ListenerQueue queue : queues) {
            queue.offer(events);
        }
    }

    /** Ends the application's events, and gives the listeners a bounded time to take in what is left. */
    @Override
    public void close() {
        queues.forEach(ListenerQueue::end);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (ListenerQueue queue : queues) {
            Uninterruptibles.joinUninterruptibly(queue.thread, Duration.ofNanos(deadline - System.nanoTime()));
            queue.thread.interrupt();
        }
    }
}
