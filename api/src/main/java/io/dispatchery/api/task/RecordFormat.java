package io.dispatchery.api.task;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.serializer.Serializer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * How a segment holds records: each is a tag and its encoding, and the serializer's header comes before each record that
 * adds to it. So segments can be joined.
 */
final class RecordFormat {
    // No text in UTF-8 has these bytes, so other output is seldom taken for records.
    private static final int RECORD = 0xF5;
    private static final int HEADER = 0xF6;

    private RecordFormat() {}

    private static Serializer.Codec borrowCodec(TaskContext context) {
        Serializer.Codec codec = context.serializer().codec();
        context.onCompletion(codec);
        return codec;
    }

    static final class Writer implements RecordWriter {
        private final OutputStream segment;
        private final Serializer.Batch batch;
        private final ByteSink encoded = new ByteSink();
        private byte[] header = {};
        private long count;

        Writer(TaskContext context, int segment) throws IOException {
            this.segment = context.output().segment(segment);
            this.batch = borrowCodec(context).batch();
            context.onCompletion(() -> context.metrics().add(Metric.RECORDS_OUT, count));
        }

        @Override
        public void write(@Nullable Object record) throws IOException {
            encoded.truncate(0);
            encoded.write(RECORD);
            batch.write(record, encoded);
            if (!Arrays.equals(batch.header(), header)) {
                header = batch.header();
                ByteSink tagged = new ByteSink();
                tagged.write(HEADER);
                tagged.writeBytes(header);
                segment.write(tagged.array(), 0, tagged.size());
            }
            segment.write(encoded.array(), 0, encoded.size());
            count++;
        }
    }

    static final class Reader<T> implements Iterator<T> {
        private final TaskContext context;
        private final int input;
        private final Class<? super T> type;
        private final ByteSource source;
        private final Serializer.Codec codec;
        private long count;

        Reader(TaskContext context, int input, int segment, Class<? super T> type) {
            this.context = context;
            this.input = input;
            this.type = type;
            this.source = new ByteSource(context.input(input).read(segment));
            this.codec = borrowCodec(context);
            context.onCompletion(() -> context.metrics().add(Metric.RECORDS_IN, count));
        }

        @Override
        public boolean hasNext() {
            context.checkKilled();
            return source.hasMore();
        }

        @Override
        @SuppressWarnings({"unchecked", "NullAway"
        }) // The type is checked as far as a class can, and a record may be null.
        public T next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            int tag = source.readByte();
            if (tag == HEADER) {
                codec.readHeader(source.readBytes());
                tag = source.readByte();
            }
            if (tag != RECORD) {
                throw new PermanentFailureException("input " + input + " holds bytes that are not records;"
                        + " write them with TaskContext.writeRecords, or read them with TaskContext.input");
            }
            Object record = codec.read(source);
            if (record != null && !type.isInstance(record)) {
                throw new PermanentFailureException("input " + input + " holds a "
                        + record.getClass().getTypeName() + ", but is read as records of " + type.getTypeName());
            }
            count++;
            return (T) record;
        }
    }
}
