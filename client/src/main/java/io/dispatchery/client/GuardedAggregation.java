package io.dispatchery.client;

import io.dispatchery.task.shuffle.Aggregation;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the results of different keys apart though a function fills one object of its own again and again. The first
 * such object that each function returns is copied, then and whenever it comes back. For one thread.
 */
@SuppressWarnings("serial") // It is made within an attempt, and never travels.
class GuardedAggregation<V, R> implements Aggregation<V, R> {
    private final Aggregation<V, R> plain;
    private final UnaryOperator<R> copy;
    private @Nullable R ownOfAdd;
    private @Nullable R ownOfMerge;

    GuardedAggregation(Aggregation<V, R> plain, UnaryOperator<R> copy) {
        this.plain = plain;
        this.copy = copy;
    }

    @Override
    public R first(V value) throws Exception {
        return plain.first(value);
    }

    @Override
    public R add(R result, V value) throws Exception {
        R next = plain.add(result, value);
        if (ownOfAdd == null && isOwn(next, result, value)) {
            ownOfAdd = next;
        }
        return ownOfAdd != null && next == ownOfAdd ? copy.apply(next) : next;
    }

    @Override
    public R merge(R earlier, R later) throws Exception {
        R next = plain.merge(earlier, later);
        if (ownOfMerge == null && isOwn(next, earlier, later)) {
            ownOfMerge = next;
        }
        return ownOfMerge != null && next == ownOfMerge ? copy.apply(next) : next;
    }

    @Override
    public boolean isCheapToStart() {
        return plain.isCheapToStart();
    }

    @SuppressWarnings("ReferenceEquality") // Only the very objects that a function was given belong to their key.
    private static boolean isOwn(@Nullable Object returned, @Nullable Object first, @Nullable Object second) {
        return !Records.isScalar(returned) && returned != first && returned != second;
    }
}
