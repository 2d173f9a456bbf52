package io.dispatchery.console.model;

import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The latest values that fit a budget of heap. Past it the oldest go, and those that have ended go first. */
final class Recent<V extends Recent.Value> {
    private static final int MOST_SPARED = 64;

    private final Map<Object, V> values = new LinkedHashMap<>();
    private final long budget;
    private final Consumer<V> onForget;
    private long bytes;
    private long forgotten;

    abstract static class Value {
        private long counted;

        /** An estimate from above, in constant time. */
        abstract long bytes();

        abstract boolean active();
    }

    Recent(long budget) {
        this(budget, value -> {});
    }

    Recent(long budget, Consumer<V> onForget) {
        this.budget = budget;
        this.onForget = onForget;
    }

    @Nullable
    V get(Object key) {
        return values.get(key);
    }

    /** Makes the value the newest. */
    void put(Object key, V value) {
        remove(key);
        values.put(key, value);
        changed(value);
    }

    void remove(Object key) {
        Value value = values.remove(key);
        if (value != null) {
            bytes -= value.counted;
            value.counted = 0;
        }
    }

    /** Takes note of the new size of a value that is here. */
    void changed(Value value) {
        long size = value.bytes();
        bytes += size - value.counted;
        value.counted = size;
        while (bytes > budget) {
            Map.Entry<Object, V> victim = victim();
            onForget.accept(victim.getValue());
            remove(victim.getKey());
            forgotten++;
        }
    }

    /** Oldest first. */
    Collection<V> values() {
        return values.values();
    }

    long forgotten() {
        return forgotten;
    }

    private Map.Entry<Object, V> victim() {
        Iterator<Map.Entry<Object, V>> entries = values.entrySet().iterator();
        for (int spared = 0; spared < MOST_SPARED && entries.hasNext(); spared++) {
            Map.Entry<Object, V> entry = entries.next();
            if (!entry.getValue().active()) {
                return entry;
            }
        }
        return values.entrySet().iterator().next();
    }
}
