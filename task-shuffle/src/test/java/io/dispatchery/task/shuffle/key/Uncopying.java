package io.dispatchery.task.shuffle.key;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;

/** Reads back the very object that was written last. */
final class Uncopying implements Serializer, Serializer.Codec {
    private Object last;

    @Override
    public Codec codec() {
        return this;
    }

    @Override
    public void write(Object value, ByteSink sink) {
        last = value;
    }

    @Override
    public Object read(ByteSource source) {
        return last;
    }

    @Override
    public void close() {}
}
