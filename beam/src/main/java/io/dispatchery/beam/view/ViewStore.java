package io.dispatchery.beam.view;

import io.dispatchery.api.bytes.ByteSource;
import java.io.Closeable;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.beam.sdk.transforms.Materializations;

/** The elements of a side input on one executor, by their encoded windows. Thread-safe. */
interface ViewStore extends Closeable {
    List<Object> values(ByteBuffer window);

    Materializations.MultimapView<Object, Object> multimap(ByteBuffer window);

    /** Consumes the window at the start of a record. */
    static ByteBuffer readWindow(ByteSource record) {
        return ByteBuffer.wrap(record.readBytes());
    }
}
