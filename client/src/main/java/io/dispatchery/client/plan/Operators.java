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

/** The operators that need no other partition. A {@code step} is the {@linkplain CallSite#label label} for failures. */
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
            Position position = partition.startSource("range");
            return new Cursor<>() {
                private long next = start;

                @Override
                protected boolean advance() {
                    context.checkKilled();
                    if (next == end) {
                        position.end();
                        return false;
                    }
                    position.advance();
                    return found(next++);
                }
            };
        }

        @Override
        public void push(Partition partition, Receiver<? super Long> sink) throws Exception {
            TaskContext context = partition.context();
            long start = startOfPart(count, partitions, partition.index());
            long end = startOfPart(count, partitions, partition.index() + 1);
            context.metrics().add(Metric.RECORDS_IN, end - start);
            Position position = partition.startSource("range");
            for (long number = start; number < end; number++) {
                context.checkKilled();
                position.advance();
                sink.accept(number);
            }
            position.end();
        }
    }

    /** One record for each record. */
    public record Mapped<T, R>(Operator<T> source, String step, SerializableFunction<? super T, ? extends R> function)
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
                        return apply(records.next(), partition);
                    } catch (Exception e) {
                        throw Cursor.<RuntimeException>unchanged(e);
                    }
                }
            };
        }

        @Override
        public void push(Partition partition, Receiver<? super R> sink) throws Exception {
            source.push(partition, new Applying<>(this, partition, sink));
        }

        @Override
        public void sample(Partition partition, BooleanSupplier wanted, Receiver<? super R> sink) throws Exception {
            source.sample(partition, wanted, new Applying<>(this, partition, sink));
        }

        private R apply(T record, Partition partition) throws Exception {
            try {
                return function.apply(record);
            } catch (Throwable e) {
                partition.threw(step, e);
                throw e;
            }
        }
    }

    /** The records that pass a test. */
    public record Filtered<T>(Operator<T> source, String step, SerializablePredicate<? super T> predicate)
            implements Operator<T> {
        @Override
        public Iterator<T> pull(Partition partition) throws Exception {
            Iterator<T> records = source.pull(partition);
            return new Cursor<>() {
                @Override
                protected boolean advance() throws Exception {
                    while (records.hasNext()) {
                        T record = records.next();
                        if (test(record, partition)) {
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
                if (test(record, partition)) {
                    sink.accept(record);
                }
            });
        }

        private boolean test(T record, Partition partition) throws Exception {
            try {
                return predicate.test(record);
            } catch (Throwable e) {
                partition.threw(step, e);
                throw e;
            }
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
            return new Filtered<>(source, "sample", record -> random.nextDouble() < fraction);
        }
    }

    /** Any number of records for each record. */
    public record Flattened<T, R>(
            Operator<T> source, String step, SerializableFunction<? super T, ? extends Iterable<R>> function)
            implements Operator<R> {
        @Override
        public Iterator<R> pull(Partition partition) throws Exception {
            Iterator<T> records = source.pull(partition);
            return new Cursor<>() {
                private Iterator<R> results = Collections.emptyIterator();

                @Override
                protected boolean advance() throws Exception {
                    partition.context().checkKilled();
                    while (!hasNextOf(results, step, partition)) {
                        if (!records.hasNext()) {
                            return false;
                        }
                        results = apply(records.next(), partition);
                    }
                    return found(nextOf(results, step, partition));
                }
            };
        }

        @Override
        public void push(Partition partition, Receiver<? super R> sink) throws Exception {
            TaskContext context = partition.context();
            source.push(partition, record -> {
                for (Iterator<R> results = apply(record, partition); hasNextOf(results, step, partition); ) {
                    context.checkKilled();
                    sink.accept(nextOf(results, step, partition));
                }
            });
        }

        private Iterator<R> apply(T record, Partition partition) throws Exception {
            try {
                return function.apply(record).iterator();
            } catch (Throwable e) {
                partition.threw(step, e);
                throw e;
            }
        }
    }

    /** The records that a function makes of a whole partition. */
    public record Whole<T, R>(Operator<T> source, String step, IndexedFunction<Iterator<T>, Iterator<R>> function)
            implements Operator<R> {
        @Override
        public Iterator<R> pull(Partition partition) throws Exception {
            Iterator<R> results = apply(partition);
            return new Iterator<>() {
                @Override
                public boolean hasNext() {
                    return hasNextOf(results, step, partition);
                }

                @Override
                public R next() {
                    return nextOf(results, step, partition);
                }
            };
        }

        @Override
        public void push(Partition partition, Receiver<? super R> sink) throws Exception {
            TaskContext context = partition.context();
            for (Iterator<R> results = apply(partition); hasNextOf(results, step, partition); ) {
                context.checkKilled();
                sink.accept(nextOf(results, step, partition));
            }
        }

        private Iterator<R> apply(Partition partition) throws Exception {
            Iterator<T> records = source.pull(partition.readAhead());
            try {
                return function.apply(partition.index(), records);
            } catch (Throwable e) {
                partition.threwOrPassed(step, e);
                throw e;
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

    /** An iterator that a step's function has returned is the user's code too. */
    private static boolean hasNextOf(Iterator<?> results, String step, Partition partition) {
        try {
            return results.hasNext();
        } catch (Throwable e) {
            partition.threwOrPassed(step, e);
            throw e;
        }
    }

    private static <R> R nextOf(Iterator<R> results, String step, Partition partition) {
        try {
            return results.next();
        } catch (Throwable e) {
            partition.threwOrPassed(step, e);
            throw e;
        }
    }

    /** No lambda, since one that captures is slow to make until the optimizing compiler has come to it. */
    private record Applying<T, R>(Mapped<T, R> step, Partition partition, Receiver<? super R> sink)
            implements Receiver<T> {
        @Override
        public void accept(T record) throws Exception {
            sink.accept(step.apply(record, partition));
        }
    }
}
