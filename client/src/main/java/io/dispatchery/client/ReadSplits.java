package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.client.plan.Cursor;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.client.plan.Receiver;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the splits in a partition's argument, with one open at a time. */
record ReadSplits<T>() implements Operator<T> {
    @Override
    public Iterator<T> pull(Partition partition) {
        return open(partition);
    }

    @Override
    public void push(Partition partition, Receiver<? super T> receiver) throws Exception {
        SplitCursor<T> records = open(partition);
        for (T record = records.read(); record != null; record = records.read()) {
            receiver.accept(record);
        }
    }

    @SuppressWarnings("unchecked") // The argument was written from such a list.
    private SplitCursor<T> open(Partition partition) {
        Object splits = partition.serializer().deserialize(partition.argument().readBytes());
        SplitCursor<T> cursor = new SplitCursor<>(partition.context(), (List<Source.Split<T>>) requireNonNull(splits));
        partition.context().onCompletion(cursor);
        return cursor;
    }

    private static final class SplitCursor<T> extends Cursor<T> implements AutoCloseable {
        private final TaskContext context;
        private final Iterator<Source.Split<T>> splits;
        private @Nullable RecordReader<T> reader;
        private @Nullable Exception failure;
        private long count;

        SplitCursor(TaskContext context, List<Source.Split<T>> splits) {
            this.context = context;
            this.splits = splits.iterator();
        }

        @Override
        protected boolean advance() throws Exception {
            T record = read();
            return record != null && found(record);
        }

        @Nullable
        T read() throws Exception {
            context.checkKilled();
            if (failure != null) {
                throw failure;
            }
            try {
                T record = reader == null ? null : reader.read();
                while (record == null && openNext()) {
                    record = requireNonNull(reader).read();
                }
                count += record == null ? 0 : 1;
                return record;
            } catch (Exception e) {
                failure = e;
                throw e;
            }
        }

        private boolean openNext() throws Exception {
            closeReader();
            context.checkKilled();
            if (splits.hasNext()) {
                reader = requireNonNull(splits.next().open(context), "a split's reader");
            }
            return reader != null;
        }

        private void closeReader() throws Exception {
            RecordReader<T> open = reader;
            reader = null;
            if (open != null) {
                open.close();
            }
        }

        /** Throws a failed read again, so that a function that caught it cannot pass off a short answer. */
        @Override
        public void close() throws Exception {
            context.metrics().add(Metric.RECORDS_IN, count);
            try {
                closeReader();
            } catch (Exception e) {
                failure = failure == null ? e : failure;
            }
            if (failure != null) {
                throw failure;
            }
        }
    }
}
