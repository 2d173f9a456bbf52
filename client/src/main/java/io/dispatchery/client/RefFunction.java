package io.dispatchery.client;

import io.dispatchery.client.function.SerializableBiFunction;
import io.dispatchery.client.function.SerializableCallable;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.task.result.ValueFunction;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A user's function, and how it takes its arguments. */
record RefFunction(Serializable function, int arity) implements ValueFunction {
    /** The arity of a function that takes all its arguments as one list. */
    static final int LIST = -1;

    @Override
    public @Nullable Object apply(List<@Nullable Object> arguments) throws Exception {
        try {
            return call(arguments);
        } catch (Exception e) {
            throw TaskRefs.toThrow(e);
        }
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // The signatures of compute match the types, and a value may be null.
    private @Nullable Object call(List<@Nullable Object> arguments) throws Exception {
        return switch (arity) {
            case 0 -> ((SerializableCallable<?>) function).call();
            case 1 -> ((SerializableFunction<Object, ?>) function).apply(arguments.get(0));
            case 2 -> ((SerializableBiFunction<Object, Object, ?>) function).apply(arguments.get(0), arguments.get(1));
            default -> ((SerializableFunction<Object, ?>) function).apply(arguments);
        };
    }
}
