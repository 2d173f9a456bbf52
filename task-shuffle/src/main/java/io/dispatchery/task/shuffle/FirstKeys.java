package io.dispatchery.task.shuffle;

import io.dispatchery.api.serializer.Serializer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lets the first of the keys that a shuffle would bring together stand for them all. For one thread. */
public final class FirstKeys<K> {
    private final Keys<K> rules;
    private final boolean hasStrategy;
    private final Map<Long, List<K>> byHash = new HashMap<>();

    public FirstKeys(@Nullable KeyStrategy<? super K> strategy, Serializer serializer) {
        this.rules = new Keys<>(strategy, serializer);
        this.hasStrategy = strategy != null;
    }

    /** A key that {@code equals} the first one given here that is the same as this one. */
    public K firstOf(K key) {
        if (!hasStrategy && (key instanceof String || key instanceof Long || key instanceof Integer)) {
            return key;
        }
        List<K> earlier = byHash.computeIfAbsent(rules.hash(key), hash -> new ArrayList<>(1));
        for (K first : earlier) {
            if (rules.equal(first, key)) {
                return first;
            }
        }
        earlier.add(key);
        return key;
    }
}
