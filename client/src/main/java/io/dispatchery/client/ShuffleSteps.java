package io.dispatchery.client;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.plan.Cursor;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.client.plan.Receiver;
import io.dispatchery.task.shuffle.PairReader;
import io.dispatchery.task.shuffle.PairWriter;
import io.dispatchery.task.shuffle.Sampler;
import io.dispatchery.task.shuffle.Shuffle;
import io.dispatchery.task.shuffle.ShuffleMapTask;
import io.dispatchery.task.shuffle.Sorting;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** What the stages on both sides of a shuffle run. */
final class ShuffleSteps {
    private ShuffleSteps() {}

    static <K> K keyOf(@Nullable Pair<K, ?> pair) {
        if (pair == null) {
            throw new PermanentFailureException("a keyed operation met a null in place of a Pair; filter it out");
        }
        return pair.key();
    }

    record Write<K, V>(Operator<Pair<K, V>> source, Shuffle<K, V, ?> shuffle) implements ShuffleMapTask.Body {
        @Override
        public void write(TaskContext context, Serializer serializer) throws Exception {
            PairWriter<K, V> writer = shuffle.writer(context, serializer);
            source.push(Partition.of(context, serializer), pair -> writer.write(keyOf(pair), pair.value()));
            writer.finish();
        }
    }

    /** Runs the user's functions an extra time, so what they add to accumulators is dropped. */
    record Sample<K, V>(Operator<Pair<K, V>> source, Sorting<K, V> sorting) implements ShuffleMapTask.Body {
        @Override
        public void write(TaskContext context, Serializer serializer) throws Exception {
            // This comes first so that it runs last, after whatever the user's functions have asked to be closed.
            context.onCompletion(context::discardAccumulatorUpdates);
            Sampler<K> sampler = sorting.sampler(context, serializer);
            source.sample(Partition.of(context, serializer), sampler::wantsNext, pair -> sampler.add(keyOf(pair)));
            sampler.finish();
        }
    }

    record ChooseBounds(Sorting<?, ?> sorting) implements ShuffleMapTask.Body {
        @Override
        public void write(TaskContext context, Serializer serializer) throws Exception {
            sorting.chooseBounds(context, serializer, context.input(0));
        }
    }

    /** An operator whose records are those of a reader. */
    interface Reading<K, R> extends Operator<Pair<K, R>> {
        PairReader<K, R> open(Partition partition) throws Exception;

        @Override
        default Iterator<Pair<K, R>> pull(Partition partition) throws Exception {
            PairReader<K, R> reader = open(partition);
            return new Cursor<>() {
                @Override
                protected boolean advance() throws Exception {
                    return reader.next() && found(new Pair<>(reader.key(), reader.value()));
                }
            };
        }

        @Override
        default void push(Partition partition, Receiver<? super Pair<K, R>> sink) throws Exception {
            for (PairReader<K, R> reader = open(partition); reader.next(); ) {
                sink.accept(new Pair<>(reader.key(), reader.value()));
            }
        }
    }

    record Read<K, R>(Shuffle<K, ?, R> shuffle) implements Reading<K, R> {
        @Override
        public PairReader<K, R> open(Partition partition) throws Exception {
            return shuffle.reader(
                    partition.context(),
                    partition.serializer(),
                    partition.input(0).read(partition.index()));
        }
    }
}
