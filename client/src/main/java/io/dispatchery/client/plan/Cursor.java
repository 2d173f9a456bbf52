package io.dispatchery.client.plan;

import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** An iterator that is written as one method. A checked exception passes through it as it is. */
public abstract class Cursor<T> implements Iterator<T> {
    private @Nullable T current;
    private boolean ready;
    private boolean ended;

    /** Returns {@link #found} with the next record, or false at the end. */
    protected abstract boolean advance() throws Exception;

    protected final boolean found(@Nullable T record) {
        current = record;
        return true;
    }

    @Override
    public final boolean hasNext() {
        if (!ready && !ended) {
            try {
                ready = advance();
            } catch (Exception e) {
                throw Cursor.<RuntimeException>unchanged(e);
            }
            ended = !ready;
        }
        return ready;
    }

    @Override
    @SuppressWarnings("NullAway") // A dataset may hold null.
    public final T next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        ready = false;
        return current;
    }

    /** A wrapper would become the cause of the job's failure, in place of what the user's function threw. */
    @SuppressWarnings("unchecked")
    public static <E extends Exception> RuntimeException unchanged(Exception failure) throws E {
        throw (E) failure;
    }
}
