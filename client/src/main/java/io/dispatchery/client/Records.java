package io.dispatchery.client;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.DecodedSegment;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.plan.Cursor;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.client.plan.Position;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the records of datasets. A pair with a scalar key is written as its two parts, which saves its class name; a
 * scalar shares nothing with the value, so no reference is lost.
 */
final class Records {
    // One of these bytes comes before each record, and before each header.
    private static final int WHOLE = 0;
    private static final int PAIR = 1;
    private static final int HEADER = 2;

    private static final int BATCH_BYTES = 32 << 10;

    private Records() {}

    /** Writes one stream of records, with the serializer's header before each record that adds to it. */
    static final class Writer {
        private final Serializer.Batch batch;
        private byte[] header = {};

        Writer(Serializer.Codec codec) {
            batch = codec.batch();
        }

        void write(@Nullable Object record, ByteSink sink) {
            int start = sink.size();
            writeParts(record, sink);
            byte[] needed = batch.header();
            if (!Arrays.equals(needed, header)) {
                header = needed;
                byte[] encoded = Arrays.copyOfRange(sink.array(), start, sink.size());
                sink.truncate(start);
                sink.write(HEADER);
                sink.writeBytes(header);
                sink.write(encoded);
            }
        }

        private void writeParts(@Nullable Object record, ByteSink sink) {
            if (record instanceof Pair<?, ?> pair && isScalar(pair.key())) {
                sink.write(PAIR);
                batch.write(pair.key(), sink);
                writeParts(pair.value(), sink);
            } else {
                sink.write(WHOLE);
                batch.write(record, sink);
            }
        }
    }

    /** Writes all records of a partition as the output of an attempt, and returns how many there were. */
    static long writeAll(Operator<?> records, Partition partition, OutputStream output) throws Exception {
        return writeAll(records, partition, output, DecodedSegment.NONE);
    }

    /** The same, and offers the executor their copies. */
    static long writeAll(Operator<?> records, Partition partition, OutputStream output, DecodedSegment decoded)
            throws Exception {
        ByteSink batch = new ByteSink();
        long[] count = {0};
        long[] written = {0};
        try (Serializer.Codec codec = partition.serializer().codec()) {
            Writer writer = new Writer(codec);
            DecodedParts parts = new DecodedParts(decoded, partition, codec);
            records.push(partition, record -> {
                writer.write(record, batch);
                parts.add(record, written[0] + batch.size());
                count[0]++;
                if (batch.size() >= BATCH_BYTES) {
                    output.write(batch.array(), 0, batch.size());
                    written[0] += batch.size();
                    batch.truncate(0);
                }
            });
            parts.finish();
            // A reader may begin to decode after a part that is kept, and so never see the header.
            if (writer.header.length > 0) {
                codec.readHeader(writer.header);
            }
        }
        output.write(batch.array(), 0, batch.size());
        partition.context().metrics().add(Metric.RECORDS_OUT, count[0]);
        return count[0];
    }

    // The bytes were written from a T, which may be null.
    @SuppressWarnings({"unchecked", "NullAway", "TypeParameterUnusedInFormals"})
    static <T> T read(Serializer.Codec codec, ByteSource source) {
        int kind = source.readByte();
        if (kind == HEADER) {
            codec.readHeader(source.readBytes());
            kind = source.readByte();
        }
        return (T) (kind == PAIR ? new Pair<>(codec.read(source), read(codec, source)) : codec.read(source));
    }

    /** The record as it is now, safe from a source that fills one object again and again. */
    @SuppressWarnings({"unchecked", "NullAway"}) // A copy has the type of its original, which may be null.
    static <T> T capture(T record, Serializer.Codec codec) {
        if (record instanceof Pair<?, ?> pair && isScalar(pair.key())) {
            Object value = capture(pair.value(), codec);
            return value == pair.value() ? record : (T) new Pair<>(pair.key(), value);
        }
        return isScalar(record) ? record : (T) codec.copy(record);
    }

    /** The records in these bytes, as the input of an attempt, which failures call by this name. */
    static <T> Iterator<T> iterator(String name, ByteSource source, Partition partition) {
        TaskContext context = partition.context();
        Serializer.Codec codec = partition.codec();
        Position position = partition.startSource(name);
        return new Cursor<T>() {

            @Override
            protected boolean advance() {
                context.checkKilled();
                try {
                    if (!source.hasMore()) {
                        context.metrics().add(Metric.RECORDS_IN, position.count());
                        position.end();
                        return false;
                    }
                    position.advance();
                    return found(Records.<T>read(codec, source));
                } catch (Throwable e) {
                    partition.sourceThrew(e);
                    throw e;
                }
            }
        };
    }

    static boolean isScalar(@Nullable Object value) {
        return value instanceof String || value instanceof Long || value instanceof Integer || value instanceof Double;
    }
}
