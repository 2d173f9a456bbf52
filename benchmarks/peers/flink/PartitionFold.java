package io.dispatchery.benchmarks;

import java.io.Serializable;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.function.SerializableFunction;

/**
 * Adds a partition's records to a state, and emits results when they end. Flink's {@code mapPartition} could do that, but
 * it hands each record to another thread.
 */
final class PartitionFold<T, S, R> extends AbstractStreamOperator<R>
        implements OneInputStreamOperator<T, R>, BoundedOneInput {
    interface Add<S, T> extends BiConsumer<S, T>, Serializable {}

    private final S state;
    private final Add<S, T> add;
    private final SerializableFunction<S, Stream<R>> results;

    PartitionFold(S state, Add<S, T> add, SerializableFunction<S, Stream<R>> results) {
        this.state = state;
        this.add = add;
        this.results = results;
    }

    @Override
    public void processElement(StreamRecord<T> record) {
        add.accept(state, record.getValue());
    }

    @Override
    public void endInput() {
        results.apply(state).forEach(result -> output.collect(new StreamRecord<>(result)));
    }
}
