package io.dispatchery.client;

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

    record Write<K, V>(String step, Operator<Pair<K, V>> source, Shuffle<K, V, ?> shuffle) implements LastStep.Output {
        @Override
        public void write(Partition partition) throws Exception {
            PairWriter<K, V> writer = shuffle.writer(partition.context(), partition.serializer());
            Partition ahead = partition.readAhead();
            try {
                source.push(ahead, pair -> writer.write(keyOf(pair), pair.value()));
            } catch (Throwable e) {
                if (writer.failedOnLastRecord()) {
                    ahead.threwOrPassed(step, e);
                }
                throw e;
            }
            writer.finish();
        }
    }

    /** Runs the user's functions an extra time, so what they add to accumulators is dropped. */
    record Sample<K, V>(String step, Operator<Pair<K, V>> source, Sorting<K, V> sorting) implements LastStep.Output {
        @Override
        public void write(Partition partition) throws Exception {
            TaskContext context = partition.context();
            // This comes first so that it runs last, after whatever the user's functions have asked to be closed.
            context.onCompletion(context::discardAccumulatorUpdates);
            Sampler<K> sampler = sorting.sampler(context, partition.serializer());
            source.sample(partition, sampler::wantsNext, pair -> sampler.add(keyOf(pair)));
            sampler.finish();
        }
    }

    record ChooseBounds(String step, Sorting<?, ?> sorting) implements LastStep.Output {
        @Override
        public void write(Partition partition) throws Exception {
            TaskContext context = partition.context();
            sorting.chooseBounds(context, partition.serializer(), context.input(0));
        }
    }

    /** An operator whose records are those of a reader. */
    interface Reading<K, R> extends Operator<Pair<K, R>> {
        /** What failures call the step. */
        String step();

        PairReader<K, R> open(Partition partition) throws Exception;

        @Override
        default Iterator<Pair<K, R>> pull(Partition partition) throws Exception {
            PairReader<K, R> reader = start(partition);
            return new Cursor<>() {
                @Override
                protected boolean advance() throws Exception {
                    return moveOn(reader, partition) && found(new Pair<>(reader.key(), reader.value()));
                }
            };
        }

        @Override
        default void push(Partition partition, Receiver<? super Pair<K, R>> sink) throws Exception {
            for (PairReader<K, R> reader = start(partition); moveOn(reader, partition); ) {
                sink.accept(new Pair<>(reader.key(), reader.value()));
            }
        }

        private PairReader<K, R> start(Partition partition) throws Exception {
            try {
                PairReader<K, R> reader = open(partition);
                partition.startSource(step());
                return reader;
            } catch (Throwable e) {
                partition.threwOrPassed(step(), e);
                throw e;
            }
        }

        private static boolean moveOn(PairReader<?, ?> reader, Partition partition) throws Exception {
            try {
                if (!reader.next()) {
                    partition.position().end();
                    return false;
                }
                partition.position().advance();
                return true;
            } catch (Throwable e) {
                partition.sourceThrew(e);
                throw e;
            }
        }
    }

    record Read<K, R>(String step, Shuffle<K, ?, R> shuffle) implements Reading<K, R> {
        @Override
        public PairReader<K, R> open(Partition partition) throws Exception {
            return shuffle.reader(
                    partition.context(),
                    partition.serializer(),
                    partition.input(0).read(partition.index()));
        }
    }
}
