package io.dispatchery.client;

import io.dispatchery.client.function.SerializableBiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A function that folds values into the results of many keys, for one thread. It may return one object of its own again
 * and again, so the first that it returns is copied, then and whenever it comes back.
 */
@SuppressWarnings("serial") // It is made within an attempt, and never travels.
final class Fold<R, V> implements SerializableBiFunction<R, V, R> {
    private final SerializableBiFunction<R, ? super V, R> function;
    private final UnaryOperator<R> copy;
    private @Nullable R firstOwn;

    Fold(SerializableBiFunction<R, ? super V, R> function, UnaryOperator<R> copy) {
        this.function = function;
        this.copy = copy;
    }

    @Override
    public R apply(R result, V value) throws Exception {
        R next = function.apply(result, value);
        if (Records.isScalar(next) || next == result || next == value) {
            return next;
        } else if (firstOwn == null) {
            firstOwn = next;
        }
        return next == firstOwn ? copy.apply(next) : next;
    }
}
