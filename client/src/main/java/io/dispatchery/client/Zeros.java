package io.dispatchery.client;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.function.SerializableSupplier;
import java.util.function.UnaryOperator;

/** Makes the empty results that folds start from, also of a supplier such as {@code () -> zero} that shares one. */
@SuppressWarnings("serial") // It is made where it is used, and never travels.
final class Zeros<R> implements SerializableSupplier<R> {
    private final SerializableSupplier<R> supplier;
    private final UnaryOperator<R> copy;
    private boolean checked;
    private boolean shared;

    /** An instance is for one thread. It copies nothing if the supplier makes new objects. */
    Zeros(SerializableSupplier<R> supplier, UnaryOperator<R> copy) {
        this.supplier = supplier;
        this.copy = copy;
    }

    Zeros(SerializableSupplier<R> supplier, Serializer.Codec codec) {
        this(supplier, zero -> Records.capture(zero, codec));
    }

    /** A zero that the caller may change. */
    @Override
    public R get() throws Exception {
        R zero = supplier.get();
        if (!checked) {
            checked = true;
            shared = zero == supplier.get() && zero != copy.apply(zero);
        }
        return shared ? copy.apply(zero) : zero;
    }
}
