package io.dispatchery.client;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.DecodedSegment;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.api.task.TaskInput;
import io.dispatchery.client.plan.Cursor;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.client.plan.Position;
import io.dispatchery.client.plan.Receiver;
import org.jspecify.annotations.Nullable;

/** Reads a partition of a cache: from the {@link DecodedParts} that its executor has kept, and the rest from its bytes. */
final class CachedRecords<T> extends Cursor<T> {
    private final Partition partition;
    private final TaskContext context;
    private final TaskInput input;
    private final int segment;
    private final Serializer.Codec codec;
    private final DecodedSegment kept;
    private final DecodedParts parts;
    private final Position position;

    private DecodedParts.Part part = DecodedParts.Part.empty(0);
    private int next;
    private @Nullable ByteSource source;

    CachedRecords(Partition partition, int segment) {
        this.partition = partition;
        this.segment = segment;
        context = partition.context();
        input = partition.input(0);
        codec = partition.codec();
        kept = input.decoded(segment);
        parts = new DecodedParts(kept, partition, codec);
        position = partition.startSource("the cache");
    }

    /** Gives the sink all records, with less work for each than an iterator needs. */
    void pushAll(Receiver<? super T> sink) throws Exception {
        while (hasNext()) {
            sink.accept(next());
            for (DecodedParts.Part current = part; next < current.records().length; ) {
                context.checkKilled();
                sink.accept(nextOf(current));
            }
        }
    }

    @Override
    protected boolean advance() {
        context.checkKilled();
        try {
            if (next == part.records().length
                    && parts.isAtStart()
                    && kept.get(parts.start()) instanceof DecodedParts.Part found) {
                context.metrics().add(Metric.BYTES_IN, found.end() - parts.start());
                parts.skipTo(found.end());
                part = found;
                next = 0;
                if (found.records().length == 0) {
                    return end();
                }
            }
            return next < part.records().length ? found(nextOf(part)) : decode();
        } catch (Throwable e) {
            partition.sourceThrew(e);
            throw e;
        }
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // The records are of this type, and may be null.
    private T nextOf(DecodedParts.Part current) {
        position.advance();
        T record = (T) current.records()[next++];
        return current.shared() ? record : Records.capture(record, codec);
    }

    private boolean decode() {
        if (source == null) {
            source = new ByteSource(input.read(segment));
        }
        while (source.consumed() < parts.start()) {
            source.take((int) Math.min(DecodedParts.PART_BYTES, parts.start() - source.consumed()));
        }
        if (!source.hasMore()) {
            parts.finish();
            return end();
        }
        position.advance();
        T record = Records.read(codec, source);
        parts.add(record, source.consumed());
        return found(record);
    }

    private boolean end() {
        context.metrics().add(Metric.RECORDS_IN, position.count());
        position.end();
        return false;
    }
}
