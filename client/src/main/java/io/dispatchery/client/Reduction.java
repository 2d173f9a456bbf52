package io.dispatchery.client;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.client.function.SerializableBiFunction;
import io.dispatchery.client.plan.Receiver;
import org.jspecify.annotations.Nullable;

/** Combines records into one, from left to right. */
final class Reduction<T> implements Receiver<T> {
    private final SerializableBiFunction<T, T, T> function;
    private @Nullable T value;
    private boolean empty = true;

    Reduction(SerializableBiFunction<T, T, T> function) {
        this.function = function;
    }

    @Override
    public void accept(T record) throws Exception {
        value = empty ? record : function.apply(value(), record);
        empty = false;
    }

    boolean isEmpty() {
        return empty;
    }

    @SuppressWarnings("NullAway") // A record may be null.
    T value() {
        if (empty) {
            throw new DispatcheryException("an empty dataset has nothing to reduce; check count() first");
        }
        return value;
    }
}
