package io.dispatchery.client.graph;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Lease;
import io.dispatchery.task.result.ValueTask;
import io.dispatchery.task.result.Values;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where the value of a finished node is. */
public sealed interface Value {
    ValueTask.Argument asArgument();

    Outcome outcome();

    /** How many stages lead to it, along the longest path. */
    default int depth() {
        return 0;
    }

    /** A small value that can no longer change. The scheduler has nothing of it. */
    @SuppressWarnings("ArrayRecordComponent") // Opaque bytes, never compared.
    record Constant(byte[] get) implements Value, Supplier<byte[]> {
        @Override
        public ValueTask.Argument asArgument() {
            return new ValueTask.Constant(get);
        }

        @Override
        public Outcome outcome() {
            return new Outcome.Held(this);
        }
    }

    /**
     * A value in the scheduler's ledger. It is large, or else a large one that it was made from may yet change.
     *
     * @param spec a job that computes it
     * @param copy the result that holds it, if that is on the driver's disk
     */
    record Retained(
            JobSpec spec,
            Lease lease,
            long length,
            int depth,
            @Nullable Supplier<byte[]> copy) implements Value {
        boolean isSmall() {
            return length <= Values.SMALL_BYTES;
        }

        ClassLoader loader() {
            return requireNonNull(spec.classLoader());
        }

        @Override
        public ValueTask.Argument asArgument() {
            return new ValueTask.Produced(spec.last(), length);
        }

        @Override
        public Outcome outcome() {
            return copy == null ? new Outcome.Remote() : new Outcome.Held(copy);
        }
    }
}
