package io.dispatchery.core.serializer;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.bytes.Spool;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.core.serializer.graph.Catalog;
import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Immutability;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All that is costly to learn is in the shared {@link Catalog}, so a codec is cheaper to make than to pool. */
final class ValueSerializer implements Serializer {
    private static final int LONGEST_KEPT = 4 << 10;

    private final Catalog catalog;

    /** Short jobs send the same function again and again. Races are harmless, since the fields are final or volatile. */
    private final @Nullable Copies[] recent = new Copies[64];

    ValueSerializer(ClassLoader loader, Map<String, String> serializers, List<String> copied) {
        Classes classes = new Classes(loader);
        catalog = new Catalog(new Shapes(classes, serializers, copied), classes);
    }

    @Override
    public Codec codec() {
        return new ValueCodec(catalog);
    }

    @Override
    public void serialize(@Nullable Object value, Spool target) {
        if (value == null) {
            Serializer.super.serialize(null, target);
        } else {
            GraphWriter.writeValue(value, target, catalog);
        }
    }

    @Override
    public Supplier<Object> copies(byte[] bytes) {
        if (bytes.length > LONGEST_KEPT) {
            return new Copies(bytes);
        }
        int slot = bytes.length % recent.length;
        Copies copies = recent[slot];
        if (copies == null || !Arrays.equals(copies.bytes, bytes)) {
            copies = new Copies(bytes.clone());
            recent[slot] = copies;
        }
        return copies;
    }

    @Override
    public boolean isImmutable(Object value) {
        return new Immutability(catalog).holdsFor(value);
    }

    private final class Copies implements Supplier<Object> {
        private final byte[] bytes;
        private volatile @Nullable Object shared;
        private volatile boolean mutable;

        Copies(byte[] bytes) {
            this.bytes = bytes;
        }

        @Override
        public Object get() {
            Object value = shared;
            if (value != null) {
                return value;
            }
            value = requireNonNull(deserialize(bytes));
            if (!mutable && isImmutable(value)) {
                shared = value;
            } else {
                mutable = true;
            }
            return value;
        }
    }
}
