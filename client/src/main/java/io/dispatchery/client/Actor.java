package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.client.function.SerializableBiFunction;
import io.dispatchery.client.function.SerializableFunction;
import java.io.Serializable;
import java.util.List;

/**
 * An object that lives on an executor, and need not be serializable. Its calls run one at a time, and those of one caller in
 * the order in which they were made. No call runs twice. Thread-safe.
 *
 * <p>It ends when it is closed or unreachable, or when its executor leaves and it has no restarts left. Functions may capture the
 * handle, and then the actor does not end for being unreachable. A task's calls run even if the task ends first, and a task that
 * runs again makes them again.
 */
public final class Actor<S> implements AutoCloseable, Serializable {
    private static final long serialVersionUID = 1;

    private final ActorTarget target;

    Actor(ActorTarget target) {
        this.target = target;
    }

    /**
     * Has the function run on the object. It is captured now, and its result as it returns. If it throws, only its own ref
     * fails. Cancelling or closing the ref skips a call that has not started, and, but for {@code cancel(false)}, kills one that has.
     */
    public <T> Ref<T> call(SerializableFunction<? super S, ? extends T> function) {
        return target.call(requireNonNull(function), List.of());
    }

    /** The same, with the value of a ref. The caller's later calls wait with this one until that exists. */
    public <A, T> Ref<T> call(Ref<A> argument, SerializableBiFunction<? super S, ? super A, ? extends T> function) {
        return target.call(requireNonNull(function), List.of(argument));
    }

    /**
     * Refuses later calls, waits for the earlier ones, and closes the object if it is {@link AutoCloseable}. If this thread is
     * interrupted meanwhile, the calls that are left fail, and the running one is killed.
     *
     * @throws io.dispatchery.api.job.JobFailedException with what the object's {@code close} threw, the first time
     */
    @Override
    public void close() {
        target.close();
    }

    @Override
    public String toString() {
        return target.toString();
    }
}
