package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.task.result.ValueFunction;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A user's object as an actor's task sees it. Each message is a function of the object. It never travels. */
record ActorState(@Nullable Object object) implements ValueFunction, AutoCloseable {
    /** Makes the state on its executor. */
    record Constructor(RefFunction function) implements ValueFunction {
        @Override
        public Object apply(List<@Nullable Object> none) throws Exception {
            return new ActorState(function.apply(none));
        }
    }

    @Override
    public @Nullable Object apply(List<@Nullable Object> arguments) throws Exception {
        Serializable function = (Serializable) requireNonNull(arguments.set(0, object));
        return new RefFunction(function, arguments.size()).apply(arguments);
    }

    @Override
    public void close() throws Exception {
        if (object instanceof AutoCloseable closeable) {
            closeable.close();
        }
    }
}
