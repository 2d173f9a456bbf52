package io.dispatchery.task.shuffle;

import java.io.Serializable;
import java.util.function.UnaryOperator;

/** Folds the values of a key into one result. It may change and return its first argument, and keep its second. */
public interface Aggregation<V, R> extends Serializable {
    R first(V value) throws Exception;

    R add(R result, V value) throws Exception;

    /** Joins the results of two stretches of values, of which the first came earlier. */
    R merge(R earlier, R later) throws Exception;

    /** Whether the result of one value is no larger than the value, so that it may as well travel alone. */
    default boolean isCheapToStart() {
        return false;
    }

    /**
     * The aggregation that one step of an attempt calls, on one thread. It may have state of its own.
     *
     * @param copy gives a result that shares nothing that can change with its argument
     */
    default Aggregation<V, R> forAttempt(UnaryOperator<R> copy) {
        return this;
    }
}
