package io.dispatchery.task.shuffle.spill;

import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** An order of keys that settles most comparisons by a number, the prefix. For one thread. */
public interface SortOrder extends Comparator<Object> {
    /** If two keys have different prefixes, the one with the lower comes first. */
    long prefix(@Nullable Object key);

    /** Whether every key of this one's class that shares its prefix is equal to it. */
    boolean isSettledByPrefix(@Nullable Object key);

    /**
     * Other prefixes for all keys, which tell apart those that are much like this one, such as strings that start as it does.
     * Returns null if it knows of none.
     */
    default @Nullable ToLongFunction<@Nullable Object> prefixesNear(@Nullable Object key) {
        return null;
    }

    /** The {@link #prefixesNear} a key if there are such, and otherwise the usual ones. */
    default ToLongFunction<@Nullable Object> bestPrefixesNear(@Nullable Object key) {
        return requireNonNullElse(prefixesNear(key), this::prefix);
    }

    /** Throws if the key cannot be compared with those before it, which their prefixes would not show. */
    void requireComparable(@Nullable Object key);
}
