package io.dispatchery.client;

import io.dispatchery.task.shuffle.OrderedByKey;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A key and its value. Either may be null. */
public record Pair<K, V>(K key, V value) implements Serializable, Comparable<Pair<K, V>>, OrderedByKey<K> {
    /**
     * Compares by the natural order of the keys and then by that of the values, with null first.
     *
     * @throws ClassCastException if the parts that decide have no natural order
     */
    @Override
    public int compareTo(Pair<K, V> other) {
        int order = compare(key, other.key);
        return order != 0 ? order : compare(value, other.value);
    }

    @SuppressWarnings("unchecked") // The caller is told of the ClassCastException.
    private static int compare(@Nullable Object first, @Nullable Object second) {
        return first == null || second == null
                ? Boolean.compare(first != null, second != null)
                : ((Comparable<Object>) first).compareTo(second);
    }
}
