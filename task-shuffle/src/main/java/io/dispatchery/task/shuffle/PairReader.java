package io.dispatchery.task.shuffle;

import org.jspecify.annotations.Nullable;

/** Steps through keyed records, which are the caller's to keep and change. Keys and values may be null. */
public abstract class PairReader<K, V> {
    private @Nullable K key;
    private @Nullable V value;

    protected PairReader() {}

    /** Moves to the next record by returning {@link #found}, or returns false at the end. */
    public abstract boolean next() throws Exception;

    @SuppressWarnings("NullAway") // Null is a key like any other.
    public final K key() {
        return key;
    }

    @SuppressWarnings("NullAway") // Null is a value like any other.
    public final V value() {
        return value;
    }

    /** Makes this the current record, and returns true for {@link #next} to return. */
    protected final boolean found(K newKey, V newValue) {
        key = newKey;
        value = newValue;
        return true;
    }
}
