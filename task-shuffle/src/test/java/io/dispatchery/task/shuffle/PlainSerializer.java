package io.dispatchery.task.shuffle;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;

/** Java serialization, with short cuts that keep the tests quick. */
public final class PlainSerializer implements Serializer, Serializer.Codec {
    private final ClassLoader loader;

    public PlainSerializer() {
        this(PlainSerializer.class.getClassLoader());
    }

    public PlainSerializer(ClassLoader loader) {
        this.loader = loader;
    }

    @Override
    public Codec codec() {
        return this;
    }

    @Override
    public void write(Object value, ByteSink sink) {
        if (value instanceof Long number) {
            sink.write(0);
            sink.writeVarLong(number);
        } else if (value instanceof String text) {
            sink.write(1);
            sink.writeString(text);
        } else {
            ByteSink bytes = new ByteSink();
            try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                out.writeObject(value);
            } catch (IOException e) {
                throw new DispatcheryException(
                        "cannot write " + value.getClass().getName(), e);
            }
            sink.write(2);
            sink.writeBytes(bytes.toByteArray());
        }
    }

    @Override
    public Object read(ByteSource source) {
        try {
            return switch (source.readByte()) {
                case 0 -> source.readVarLong();
                case 1 -> source.readString();
                default -> objectsIn(source.readBytes()).readObject();
            };
        } catch (IOException | ClassNotFoundException e) {
            throw new DispatcheryException("cannot read a value", e);
        }
    }

    @Override
    public void close() {}

    private ObjectInputStream objectsIn(byte[] bytes) throws IOException {
        return new ObjectInputStream(new ByteArrayInputStream(bytes)) {
            @Override
            protected Class<?> resolveClass(ObjectStreamClass type) throws ClassNotFoundException {
                return Class.forName(type.getName(), false, loader);
            }
        };
    }
}
