package io.dispatchery.client;

import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.Spliterators;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * The records of an iterator, for threads that take turns. One that comes while another reads is refused. To make it
 * wait would hide the race in the iterator that the JDK builds on a spliterator.
 */
final class ExclusiveSpliterator<T> extends Spliterators.AbstractSpliterator<T> {
    private final Iterator<T> records;
    private final AtomicBoolean reading = new AtomicBoolean();

    ExclusiveSpliterator(Iterator<T> records) {
        super(Long.MAX_VALUE, ORDERED);
        this.records = records;
    }

    @Override
    public boolean tryAdvance(Consumer<? super T> action) {
        enter();
        try {
            boolean more = records.hasNext();
            if (more) {
                action.accept(records.next());
            }
            return more;
        } finally {
            reading.setRelease(false);
        }
    }

    @Override
    public void forEachRemaining(Consumer<? super T> action) {
        enter();
        try {
            records.forEachRemaining(action);
        } finally {
            reading.setRelease(false);
        }
    }

    private void enter() {
        if (!reading.compareAndSet(false, true)) {
            throw new ConcurrentModificationException(
                    "two threads read one dataset's stream at once; use parallel(), or let them take turns under a lock");
        }
    }
}
