package io.dispatchery.client;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.function.SerializableBiFunction;
import io.dispatchery.client.function.SerializableConsumer;
import io.dispatchery.client.function.SerializableSupplier;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.client.plan.Receiver;
import io.dispatchery.client.transfer.TransferClient;
import io.dispatchery.task.result.ResultFunction;
import java.util.Comparator;
import java.util.Iterator;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What each action does for one partition, on an executor. Every result is a run of {@link Records}. */
final class Actions {
    private Actions() {}

    /** One record: what the callable returns. */
    record Call(Callable<?> callable) implements ResultFunction {
        @Override
        public byte[] compute(TaskContext context, Serializer serializer) throws Exception {
            return one(callable.call(), context, serializer);
        }
    }

    /** Every record. */
    record Collect(String step, Operator<?> records) implements LastStep.Computation {
        @Override
        public byte[] compute(Partition partition) throws Exception {
            try (Result result = new Result(partition)) {
                records.push(partition, result);
                return result.bytes();
            }
        }
    }

    /** The first records. The others are never made. */
    record Take(String step, Operator<?> records, int count) implements LastStep.Computation {
        @Override
        public byte[] compute(Partition partition) throws Exception {
            try (Result result = new Result(partition)) {
                Iterator<?> rest = records.pull(partition);
                for (int taken = 0; taken < count && rest.hasNext(); taken++) {
                    result.accept(rest.next());
                }
                return result.bytes();
            }
        }
    }

    /** One record: how many there are. */
    record Count(String step, Operator<?> records) implements LastStep.Computation {
        @Override
        public byte[] compute(Partition partition) throws Exception {
            long[] count = {0};
            records.push(partition, record -> count[0]++);
            return one(count[0], partition.context(), partition.serializer());
        }
    }

    /** One record, or none for an empty partition. */
    record Reduce<T>(String step, Operator<T> records, SerializableBiFunction<T, T, T> function)
            implements LastStep.Computation {
        @Override
        public byte[] compute(Partition partition) throws Exception {
            try (Result result = new Result(partition)) {
                Reduction<T> reduction = new Reduction<>(function);
                records.push(partition, record -> reduction.accept(Records.capture(record, result.codec)));
                if (!reduction.isEmpty()) {
                    result.accept(reduction.value());
                }
                return result.bytes();
            }
        }
    }

    /** One record: the result of the partition. */
    record Aggregate<T, R>(
            String step, Operator<T> records, SerializableSupplier<R> zero, SerializableBiFunction<R, ? super T, R> add)
            implements LastStep.Computation {
        @Override
        public byte[] compute(Partition partition) throws Exception {
            try (Result result = new Result(partition)) {
                var total = new Receiver<T>() {
                    R value = new Zeros<>(zero, result.codec).get();

                    @Override
                    public void accept(T record) throws Exception {
                        value = add.apply(value, Records.capture(record, result.codec));
                    }
                };
                records.push(partition, total);
                result.accept(total.value);
                return result.bytes();
            }
        }
    }

    /** The highest records, highest first. */
    record Top<T>(String step, Operator<T> records, int count, Comparator<? super T> order)
            implements LastStep.Computation {
        @Override
        public byte[] compute(Partition partition) throws Exception {
            try (Result result = new Result(partition)) {
                TopRecords<T> top = new TopRecords<>(count, order, record -> Records.capture(record, result.codec));
                records.push(partition.readAhead(), top);
                top.toList().forEach(result::accept);
                return result.bytes();
            }
        }
    }

    /** One record: the receipt for the records, which have gone to the driver's transfer with this id. */
    record Send(String step, Operator<?> records, long transfer) implements LastStep.Computation {
        @Override
        public byte[] compute(Partition partition) throws Exception {
            TransferClient.Upload upload = new TransferClient(partition.context(), transfer).upload();
            var unused = Records.writeAll(records, partition, upload);
            return one(upload.finish(), partition.context(), partition.serializer());
        }
    }

    /** No record. */
    record ForeachPartition<T>(String step, Operator<T> records, SerializableConsumer<Iterator<T>> function)
            implements LastStep.Computation {
        @Override
        public byte[] compute(Partition partition) throws Exception {
            function.accept(records.pull(partition.readAhead()));
            return new byte[0];
        }
    }

    /** No record. */
    record Foreach<T>(String step, Operator<T> records, SerializableConsumer<? super T> function)
            implements LastStep.Computation {
        @Override
        public byte[] compute(Partition partition) throws Exception {
            records.push(partition, function::accept);
            return new byte[0];
        }
    }

    static byte[] one(@Nullable Object record, TaskContext context, Serializer serializer) {
        try (Result result = new Result(context, serializer)) {
            result.accept(record);
            return result.sink.toByteArray();
        }
    }

    /** A result in the making, which stops as soon as it is too long. */
    private static final class Result implements Receiver<Object>, AutoCloseable {
        private final TaskContext context;
        private final Serializer.Codec codec;
        private final Records.Writer writer;
        private final long limit;
        private final ByteSink sink = new ByteSink();
        private long count;

        Result(Partition partition) {
            this(partition.context(), partition.serializer());
        }

        Result(TaskContext context, Serializer serializer) {
            this.context = context;
            this.codec = serializer.codec();
            this.writer = new Records.Writer(codec);
            this.limit = context.resultLimit();
        }

        @Override
        public void accept(@Nullable Object record) {
            writer.write(record, sink);
            count++;
            if (sink.size() > limit) {
                context.checkResultSize(sink.size());
            }
        }

        byte[] bytes() {
            context.metrics().add(Metric.RECORDS_OUT, count);
            return sink.toByteArray();
        }

        @Override
        public void close() {
            codec.close();
        }
    }
}
