package io.dispatchery.core.serializer.object;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.CompositeShape;
import io.dispatchery.core.serializer.graph.Descriptor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A serializable record of a module that is closed to reflection, which only a real Java serialization stream can take
 * apart. The stream is the last part. It holds the index of each object in the record, and those are the other parts.
 */
public final class ClosedRecordShape extends CompositeShape {
    private final Classes classes;

    public ClosedRecordShape(Class<?> type, Classes classes) {
        super(
                type.getName(),
                type,
                Descriptor.of(Descriptor.Kind.CLOSED_RECORD, "", List.of(type.getName())),
                Identity.AFTER_CONTENTS);
        this.classes = classes;
    }

    @Override
    protected @Nullable Object[] split(Object value) throws IOException {
        ByteSink bytes = new ByteSink();
        try (Splitter splitter = new Splitter(bytes)) {
            splitter.writeObject(value);
            splitter.flush();
            splitter.parts.add(bytes.toByteArray());
            return splitter.parts.toArray();
        }
    }

    @Override
    protected @Nullable Object join(@Nullable Object[] parts) throws IOException, ClassNotFoundException {
        try (Joiner joiner = new Joiner(parts)) {
            return joiner.readObject();
        }
    }

    private final class Splitter extends ObjectOutputStream {
        final List<@Nullable Object> parts = new ArrayList<>();
        private boolean inside;

        Splitter(ByteSink bytes) throws IOException {
            super(bytes);
            enableReplaceObject(true);
        }

        @Override
        protected void annotateClass(Class<?> named) {
            classes.checkVisible(named);
        }

        @Override
        protected @Nullable Object replaceObject(@Nullable Object object) {
            if (!inside) {
                inside = true;
                return object;
            }
            parts.add(object);
            return new int[] {parts.size() - 1};
        }
    }

    private final class Joiner extends ObjectInputStream {
        private final @Nullable Object[] parts;

        Joiner(@Nullable Object[] parts) throws IOException {
            super(new ByteArrayInputStream((byte[]) requireNonNull(parts[parts.length - 1])));
            this.parts = parts;
            enableResolveObject(true);
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass named) {
            return classes.load(named.getName());
        }

        @Override
        protected @Nullable Object resolveObject(@Nullable Object object) {
            return object instanceof int[] index ? parts[index[0]] : object;
        }
    }
}
