package io.dispatchery.client;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.task.TaskContext;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Refs in the order in which they are done, whether they succeed, fail or are cancelled. More may be added at any time. A task gives up its slot while it waits for one.
 * Thread-safe.
 *
 * <pre>{@code
 * for (Ref<Score> score : Completions.of(scores)) {
 *     System.out.println(score.get());
 * }
 * }</pre>
 */
public final class Completions<T> implements Iterable<Ref<T>> {
    private final Queue<Ref<T>> done = new ArrayDeque<>();
    private int left;

    /** The attempt whose refs these are, if any. */
    private @Nullable TaskContext task;

    /** What those who wait are told of a change by, if any do. */
    private @Nullable CompletableFuture<Boolean> change;

    /** None so far. */
    public Completions() {}

    public static <T> Completions<T> of(Collection<Ref<T>> refs) {
        Completions<T> completions = new Completions<>();
        refs.forEach(completions::add);
        return completions;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback does not throw.
    public void add(Ref<T> ref) {
        RefLink link = ref.link();
        synchronized (this) {
            left++;
            task = link.task();
        }
        link.ended().whenComplete((outcome, cancellation) -> {
            synchronized (this) {
                done.add(ref);
                wake();
            }
        });
    }

    private synchronized void wake() {
        if (change != null) {
            change.complete(true);
            change = null;
        }
    }

    /** How many refs were added and are yet to be taken. */
    public synchronized int size() {
        return left;
    }

    /** Waits for the next ref that is done. Throws {@link NoSuchElementException} if all have been taken. */
    public Ref<T> take() throws InterruptedException {
        Ref<T> next = poll(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
        if (next == null) {
            throw new NoSuchElementException("every ref has been taken");
        }
        return next;
    }

    /** The next ref that is done, or null if the time runs out or all have been taken. */
    public @Nullable Ref<T> poll(long timeout, TimeUnit unit) throws InterruptedException {
        long start = System.nanoTime();
        long limit = Math.max(0, unit.toNanos(timeout));
        for (long waited = 0; ; waited = System.nanoTime() - start) {
            Future<?> awaited;
            TaskContext waiting;
            synchronized (this) {
                if (!done.isEmpty() || left == 0 || waited >= limit) {
                    return takeDone();
                }
                change = change == null ? new CompletableFuture<>() : change;
                awaited = change;
                waiting = task;
            }
            var unused = Waits.await(waiting, awaited, limit - waited);
        }
    }

    private synchronized @Nullable Ref<T> takeDone() {
        Ref<T> next = done.poll();
        if (next != null && --left == 0) {
            wake();
        }
        return next;
    }

    /** Takes refs until none is left. An interrupt ends it with {@link DispatcheryException}. */
    @Override
    public Iterator<Ref<T>> iterator() {
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return size() > 0;
            }

            @Override
            public Ref<T> next() {
                try {
                    return take();
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    throw new DispatcheryException("interrupted while waiting for a ref", e);
                }
            }
        };
    }
}
