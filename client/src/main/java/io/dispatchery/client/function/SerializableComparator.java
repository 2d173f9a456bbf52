package io.dispatchery.client.function;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.Comparator;

/**
 * Orders two values. Its factories are those of {@link Comparator}, but make their lambdas serializable:
 *
 * <pre>{@code
 * SerializableComparator.comparing(Sale::day).thenComparing(Sale::amount, Comparator.reverseOrder())
 * }</pre>
 */
@FunctionalInterface
public interface SerializableComparator<T> extends Comparator<T>, Serializable {
    /** Orders values by the natural order of a field, with null first. */
    static <T, U extends Comparable<? super U>> SerializableComparator<T> comparing(
            SortKey<? super T, ? extends U> key) {
        return new ByField<>(requireNonNull(key), false, null);
    }

    /**
     * Orders values by a field, in an order that can be serialized. Under {@link Comparator#reverseOrder}, null is
     * last.
     */
    static <T, U> SerializableComparator<T> comparing(
            SortKey<? super T, ? extends U> key, Comparator<? super U> order) {
        requireNonNull(key);
        boolean descending = order.equals(Comparator.reverseOrder());
        return descending || order.equals(Comparator.naturalOrder())
                ? new ByField<>(key, descending, null)
                : (first, second) -> order.compare(key.apply(first), key.apply(second));
    }

    @Override
    default SerializableComparator<T> reversed() {
        return (first, second) -> compare(second, first);
    }

    /** Breaks ties by another order, which must be serializable too. */
    @Override
    default SerializableComparator<T> thenComparing(Comparator<? super T> next) {
        requireNonNull(next);
        return (first, second) -> {
            int order = compare(first, second);
            return order != 0 ? order : next.compare(first, second);
        };
    }

    /** Lets a lambda be the order with no cast. */
    @SuppressWarnings("overloads") // A lambda always chooses this one, the more specific.
    default SerializableComparator<T> thenComparing(SerializableComparator<? super T> next) {
        return thenComparing((Comparator<? super T>) next);
    }

    /** Breaks ties by the natural order of a field, with null first. */
    @SuppressWarnings("overloads") // A lambda always chooses this one, the more specific.
    default <U extends Comparable<? super U>> SerializableComparator<T> thenComparing(
            SortKey<? super T, ? extends U> key) {
        return thenComparing(SerializableComparator.<T, U>comparing(key));
    }

    /** Breaks ties by a field, in an order that can be serialized. */
    @SuppressWarnings("overloads") // A lambda always chooses this one, the more specific.
    default <U> SerializableComparator<T> thenComparing(
            SortKey<? super T, ? extends U> key, Comparator<? super U> order) {
        return thenComparing(SerializableComparator.<T, U>comparing(key, order));
    }
}
