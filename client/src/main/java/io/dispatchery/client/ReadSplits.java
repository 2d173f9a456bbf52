package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.client.plan.Cursor;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.client.plan.Position;
import io.dispatchery.client.plan.Receiver;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the splits in a partition's argument, with one open at a time. */
record ReadSplits<T>(String label) implements Operator<T> {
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
        SplitCursor<T> cursor = new SplitCursor<>(label, partition, (List<Source.Split<T>>) requireNonNull(splits));
        partition.context().onCompletion(cursor);
        return cursor;
    }

    private static final class SplitCursor<T> extends Cursor<T> implements AutoCloseable {
        private final Partition partition;
        private final TaskContext context;
        private final Position position;
        private final Iterator<Source.Split<T>> splits;
        private @Nullable RecordReader<T> reader;
        private @Nullable Exception failure;

        SplitCursor(String label, Partition partition, List<Source.Split<T>> splits) {
            this.partition = partition;
            this.context = partition.context();
            this.position = partition.startSource(label);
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
                if (record == null) {
                    position.end();
                } else {
                    position.advance();
                }
                return record;
            } catch (Throwable e) {
                failed(e);
                throw e;
            }
        }

        private void failed(Throwable thrown) {
            position.askOf(null);
            if (thrown instanceof Exception exception) {
                failure = exception;
            }
            if (thrown instanceof PermanentFailureException) {
                // Bad content is reported with its file and place already.
                partition.leaveUnexplained(thrown);
            } else {
                partition.sourceThrew(thrown);
            }
        }

        private boolean openNext() throws Exception {
            closeReader();
            context.checkKilled();
            if (splits.hasNext()) {
                reader = requireNonNull(splits.next().open(context), "a split's reader");
                position.askOf(reader);
            }
            return reader != null;
        }

        private void closeReader() throws Exception {
            RecordReader<T> open = reader;
            reader = null;
            position.askOf(null);
            if (open != null) {
                open.close();
            }
        }

        /** Throws a failed read again, so that a function that caught it cannot pass off a short answer. */
        @Override
        public void close() throws Exception {
            context.metrics().add(Metric.RECORDS_IN, position.count());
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
