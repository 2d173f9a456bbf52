package io.dispatchery.client;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.function.SerializableBiFunction;
import io.dispatchery.client.function.SerializableSupplier;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A total that tasks add to and the driver reads. Each partition counts once, however often it runs, and only when its
 * job has succeeded.
 *
 * @param <T> what is added
 * @param <A> the total
 */
public final class Accumulator<T, A> implements Serializable {
    private static final long serialVersionUID = 1;

    private final long id;
    private final String name;
    private final SerializableSupplier<A> zero;
    private final SerializableBiFunction<A, T, A> add;
    private final transient @Nullable Tally<A> tally;

    Accumulator(
            long id, String name, SerializableSupplier<A> zero, SerializableBiFunction<A, T, A> add, Tally<A> tally) {
        this.id = id;
        this.name = name;
        this.zero = zero;
        this.add = add;
        this.tally = tally;
    }

    public String name() {
        return name;
    }

    /** Adds the value as it is now. Call it on a task's own thread, or on the driver. */
    public void add(T value) {
        Optional<TaskContext> task = TaskContext.current();
        if (task.isEmpty()) {
            call(name, () -> addable(tally, name).update(total -> add.apply(total, value)));
            return;
        }
        Serializer serializer = task.get().serializer();
        try (Serializer.Codec codec = serializer.codec()) {
            Part<A> part = task.get()
                    .accumulator(
                            id,
                            () -> new Part<>(call(name, new Zeros<>(zero, codec))),
                            mine -> serializer.serialize(mine.total));
            part.total = call(name, () -> add.apply(part.total, Records.capture(value, codec)));
        }
    }

    /** A copy of the total, with the updates of every job that has ended. Only the driver can read it. */
    public A value() {
        return call(name, readable(tally, name)::value);
    }

    @Override
    public String toString() {
        return "accumulator \"" + name + "\"";
    }

    static <A> Tally<A> addable(@Nullable Tally<A> tally, String name) {
        if (tally == null) {
            throw new DispatcheryException("a task can add to the accumulator \"" + name
                    + "\" only on its own thread, not on one that it starts");
        }
        return tally;
    }

    static <A> Tally<A> readable(@Nullable Tally<A> tally, String name) {
        if (tally == null || TaskContext.current().isPresent()) {
            throw new DispatcheryException(
                    "only the driver can read the accumulator \"" + name + "\"; tasks can only add to it");
        }
        return tally;
    }

    /** Runs one of an accumulator's functions, for a method that declares no exception. */
    static <R> R call(String name, SerializableSupplier<R> function) {
        try {
            return function.get();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new DispatcheryException("a function of the accumulator \"" + name + "\" threw " + e, e);
        }
    }

    /** What one attempt has added. */
    private static final class Part<A> {
        A total;

        Part(A total) {
            this.total = total;
        }
    }
}
