package io.dispatchery.core.serializer.jdk;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One order in every JVM for what each iterates in its own: {@code Set.of}, {@code Map.of}, and hash tables of enums. Otherwise
 * an equal value from another executor would have another encoding, and pass for a different one.
 */
final class StableOrder {
    private static final Comparator<Ranked<?>> BY_KEY = (one, other) -> one.hash != other.hash
            ? Integer.compare(one.hash, other.hash)
            : one.text().compareTo(other.text());

    private StableOrder() {}

    private record Ranked<T extends @Nullable Object>(
            T item, @Nullable Object key, int hash) {
        Ranked(T item, @Nullable Object key) {
            this(item, key, key instanceof Enum<?> constant ? constant.name().hashCode() : Objects.hashCode(key));
        }

        /** It tells keys with one hash apart. */
        String text() {
            return key instanceof String || key instanceof Number ? key.toString() : "";
        }
    }

    static boolean startsWithEnum(Collection<?> keys) {
        return !keys.isEmpty() && keys.iterator().next() instanceof Enum;
    }

    static <T extends @Nullable Object> List<T> of(Collection<T> elements) {
        List<Ranked<T>> ranked = new ArrayList<>(elements.size());
        for (T element : elements) {
            ranked.add(new Ranked<>(element, element));
        }
        return sorted(ranked);
    }

    static <K extends @Nullable Object, V extends @Nullable Object> List<Map.Entry<K, V>> of(Map<K, V> map) {
        List<Ranked<Map.Entry<K, V>>> ranked = new ArrayList<>(map.size());
        for (Map.Entry<K, V> entry : map.entrySet()) {
            ranked.add(new Ranked<>(entry, entry.getKey()));
        }
        return sorted(ranked);
    }

    private static <T extends @Nullable Object> List<T> sorted(List<Ranked<T>> ranked) {
        ranked.sort(BY_KEY);
        List<T> items = new ArrayList<>(ranked.size());
        for (Ranked<T> each : ranked) {
            items.add(each.item);
        }
        return items;
    }
}
