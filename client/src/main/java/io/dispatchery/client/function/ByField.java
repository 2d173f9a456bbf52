package io.dispatchery.client.function;

import static java.util.Objects.requireNonNull;

import io.dispatchery.task.shuffle.FieldOrder;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Orders values by the natural order of a field, with null lowest, and then by the order for ties, if there is one. */
record ByField<T>(
        SortKey<? super T, ?> key,
        boolean isDescending,
        @Nullable SerializableComparator<T> ties) implements SerializableComparator<T>, FieldOrder<T> {
    @Override
    public @Nullable Object firstField(T value) {
        return key.apply(value);
    }

    @Override
    @SuppressWarnings("unchecked") // The factories take only fields that have a natural order.
    public int compare(T first, T second) {
        Object low = firstField(isDescending ? second : first);
        Object high = firstField(isDescending ? first : second);
        int order = low == null || high == null
                ? Boolean.compare(low != null, high != null)
                : ((Comparable<Object>) low).compareTo(high);
        return order != 0 || ties == null ? order : ties.compare(first, second);
    }

    @Override
    public SerializableComparator<T> reversed() {
        return new ByField<>(key, !isDescending, ties == null ? null : ties.reversed());
    }

    @Override
    public SerializableComparator<T> thenComparing(Comparator<? super T> next) {
        requireNonNull(next);
        return new ByField<T>(
                key,
                isDescending,
                ties == null ? (first, second) -> next.compare(first, second) : ties.thenComparing(next));
    }
}
