package io.dispatchery.beam.shuffle;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import org.apache.beam.sdk.coders.Coder;
import org.jspecify.annotations.Nullable;

/** A coder as the serializer of a group's values. Each starts with one byte, since an encoding must not be empty. */
record CoderSerializer(Coder<Object> coder) implements Serializer, Serializer.Codec {
    @Override
    public Codec codec() {
        return this;
    }

    @Override
    public void write(@Nullable Object value, ByteSink sink) {
        sink.write(0);
        Encodings.encode(coder, value, sink);
    }

    @Override
    public @Nullable Object read(ByteSource source) {
        source.take(1);
        return Encodings.decode(coder, source);
    }

    @Override
    public void close() {}
}
