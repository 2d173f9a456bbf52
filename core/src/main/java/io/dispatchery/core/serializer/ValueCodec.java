package io.dispatchery.core.serializer;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.core.serializer.graph.Catalog;
import io.dispatchery.core.serializer.graph.Dictionary;
import io.dispatchery.core.serializer.graph.GraphCopier;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.PrimitiveArrays;
import io.dispatchery.core.serializer.graph.Scalars;
import io.dispatchery.core.serializer.graph.Tag;
import org.jspecify.annotations.Nullable;

/** Writes and reads scalars itself. What it needs for other values is made on first use. */
final class ValueCodec implements Serializer.Codec {
    private static final byte[] NO_HEADER = {};

    private final Catalog catalog;
    private @Nullable GraphWriter writer;
    private @Nullable GraphReader reader;
    private @Nullable GraphCopier copier;

    ValueCodec(Catalog catalog) {
        this.catalog = catalog;
    }

    @Override
    public void write(@Nullable Object value, ByteSink sink) {
        write(value, sink, null);
    }

    private void write(@Nullable Object value, ByteSink sink, @Nullable Batch batch) {
        int start = sink.size();
        try {
            if (!Scalars.write(value, sink)) {
                writeGraph(requireNonNull(value), sink, batch);
            }
        } catch (Throwable failure) {
            sink.truncate(start);
            throw failure;
        }
    }

    private void writeGraph(Object value, ByteSink sink, @Nullable Batch batch) {
        if (value.getClass().isArray() && PrimitiveArrays.write(value, sink)) {
            return;
        }
        if (writer == null) {
            writer = new GraphWriter(catalog);
        }
        writer.writeValue(value, sink, batch == null ? null : batch.dictionary());
    }

    @Override
    public Serializer.Batch batch() {
        return new Batch();
    }

    @Override
    public void readHeader(byte[] header) {
        Dictionary.readHeader(header, catalog);
    }

    @Override
    public @Nullable Object read(ByteSource source) {
        int tag = source.readByte();
        return tag <= Tag.LAST_SCALAR ? Scalars.read(tag, source) : readGraph(tag, source);
    }

    private @Nullable Object readGraph(int tag, ByteSource source) {
        if (tag <= Tag.LAST_ARRAY) {
            return GraphReader.readLoneArray(tag, source);
        }
        if (reader == null) {
            reader = new GraphReader(catalog);
        }
        return reader.readValue(tag, source);
    }

    @Override
    public @Nullable Object copy(@Nullable Object value) {
        Object copy = value == null ? null : copyWithoutEncoding(value);
        return copy != null || value == null ? copy : Serializer.Codec.super.copy(value);
    }

    @Override
    public @Nullable Object copyWithoutEncoding(Object value) {
        return Scalars.includes(value) ? value : copyGraph(value);
    }

    private @Nullable Object copyGraph(Object value) {
        Object clone = value.getClass().isArray() ? PrimitiveArrays.copy(value) : null;
        if (clone != null) {
            return clone;
        }
        if (copier == null) {
            copier = new GraphCopier(catalog);
        }
        return copier.copyValue(value);
    }

    @Override
    public void close() {}

    private final class Batch implements Serializer.Batch {
        private @Nullable Dictionary dictionary;

        Dictionary dictionary() {
            if (dictionary == null) {
                dictionary = new Dictionary(catalog);
            }
            return dictionary;
        }

        @Override
        public void write(@Nullable Object value, ByteSink sink) {
            ValueCodec.this.write(value, sink, this);
        }

        @Override
        public byte[] header() {
            return dictionary == null ? NO_HEADER : dictionary.header();
        }
    }
}
