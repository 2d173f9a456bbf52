package io.dispatchery.client.plan;

import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.function.IndexedFunction;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.client.function.SerializablePredicate;
import java.util.Collections;
import java.util.Iterator;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** The operators that need no other partition. */
public final class Operators {
    private Operators() {}

    /** Where a part starts, if {@code count} things are cut into parts that differ by at most one. */
    public static long startOfPart(long count, int parts, int part) {
        return count / parts * part + count % parts * part / parts;
    }

    /** The numbers from zero to below {@code count}. */
    public record Range(long count, int partitions) implements Operator<Long> {
        @Override
        public Iterator<Long> pull(Partition partition) {
            TaskContext context = partition.context();
            long start = startOfPart(count, partitions, partition.index());
            long end = startOfPart(count, partitions, partition.index() + 1);
            context.metrics().add(Metric.RECORDS_IN, end - start);
            return new Cursor<>() {
                private long next = start;

                @Override
                protected boolean advance() {
                    context.checkKilled();
                    return next < end && found(next++);
                }
            };
        }

        @Override
        public void push(Partition partition, Receiver<? super Long> sink) throws Exception {
            TaskContext context = partition.context();
            long start = startOfPart(count, partitions, partition.index());
            long end = startOfPart(count, partitions, partition.index() + 1);
            context.metrics().add(Metric.RECORDS_IN, end - start);
            for (long number = start; number < end; number++) {
                context.checkKilled();
                sink.accept(number);
            }
        }
    }

    /** One record for each record. */
    public record Mapped<T, R>(Operator<T> source, SerializableFunction<? super T, ? extends R> function)
            implements Operator<R> {
        @Override
        public Iterator<R> pull(Partition partition) throws Exception {
            Iterator<T> records = source.pull(partition);
            return new Iterator<>() {
                @Override
                public boolean hasNext() {
                    return records.hasNext();
                }

                @Override
                public R next() {
                    try {
                        return function.apply(records.next());
                    } catch (Exception e) {
                        throw Cursor.<RuntimeException>unchanged(e);
                    }
                }
            };
        }

        @Override
        public void push(Partition partition, Receiver<? super R> sink) throws Exception {
            source.push(partition, new Applying<>(function, sink));
        }

        @Override
        public void sample(Partition partition, BooleanSupplier wanted, Receiver<? super R> sink) throws Exception {
            source.sample(partition, wanted, new Applying<>(function, sink));
        }
    }

    /** The records that pass a test. */
    public record Filtered<T>(Operator<T> source, SerializablePredicate<? super T> predicate) implements Operator<T> {
        @Override
        public Iterator<T> pull(Partition partition) throws Exception {
            Iterator<T> records = source.pull(partition);
            return new Cursor<>() {
                @Override
                protected boolean advance() throws Exception {
                    while (records.hasNext()) {
                        T record = records.next();
                        if (predicate.test(record)) {
                            return found(record);
                        }
                    }
                    return false;
                }
            };
        }

        @Override
        public void push(Partition partition, Receiver<? super T> sink) throws Exception {
            source.push(partition, record -> {
                if (predicate.test(record)) {
                    sink.accept(record);
                }
            });
        }
    }

    /** Each record with this probability. The choice depends only on the seed, the partition and the record's place. */
    public record Sampled<T>(Operator<T> source, double fraction, long seed) implements Operator<T> {
        @Override
        public Iterator<T> pull(Partition partition) throws Exception {
            return filter(partition).pull(partition);
        }

        @Override
        public void push(Partition partition, Receiver<? super T> sink) throws Exception {
            filter(partition).push(partition, sink);
        }

        private Operator<T> filter(Partition partition) {
            // The seed is mixed before the index is added, so that neighbouring seeds share no partition's choices.
            SplittableRandom random =
                    new SplittableRandom(new SplittableRandom(seed).nextLong() + partition.index()).split();
            return new Filtered<>(source, record -> random.nextDouble() < fraction);
        }
    }

    /** Any number of records for each record. */
    public record Flattened<T, R>(Operator<T> source, SerializableFunction<? super T, ? extends Iterable<R>> function)
            implements Operator<R> {
        @Override
        public Iterator<R> pull(Partition partition) throws Exception {
            Iterator<T> records = source.pull(partition);
            return new Cursor<>() {
                private Iterator<R> results = Collections.emptyIterator();

                @Override
                protected boolean advance() throws Exception {
                    partition.context().checkKilled();
                    while (!results.hasNext()) {
                        if (!records.hasNext()) {
                            return false;
                        }
                        results = function.apply(records.next()).iterator();
                    }
                    return found(results.next());
                }
            };
        }

        @Override
        public void push(Partition partition, Receiver<? super R> sink) throws Exception {
            TaskContext context = partition.context();
            source.push(partition, record -> {
                for (R result : function.apply(record)) {
                    context.checkKilled();
                    sink.accept(result);
                }
            });
        }
    }

    /** The records that a function makes of a whole partition. */
    public record Whole<T, R>(Operator<T> source, IndexedFunction<Iterator<T>, Iterator<R>> function)
            implements Operator<R> {
        @Override
        public Iterator<R> pull(Partition partition) throws Exception {
            return function.apply(partition.index(), source.pull(partition));
        }

        @Override
        public void push(Partition partition, Receiver<? super R> sink) throws Exception {
            TaskContext context = partition.context();
            for (Iterator<R> results = pull(partition); results.hasNext(); ) {
                context.checkKilled();
                sink.accept(results.next());
            }
        }
    }

    /** Lets {@link Whole} take a function that has no use for the index. */
    public record WithoutIndex<T, R>(SerializableFunction<T, R> function) implements IndexedFunction<T, R> {
        @Override
        public R apply(int partition, T value) throws Exception {
            return function.apply(value);
        }
    }

    /** No lambda, since one that captures is slow to make until the optimizing compiler has come to it. */
    private record Applying<T, R>(SerializableFunction<? super T, ? extends R> function, Receiver<? super R> sink)
            implements Receiver<T> {
        @Override
        public void accept(T record) throws Exception {
            sink.accept(function.apply(record));
        }
    }
}
