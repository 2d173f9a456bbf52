package io.dispatchery.core.serializer.graph;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The shapes that the encodings of one batch name by their ids alone. */
public final class Dictionary {
    private final Catalog catalog;
    private final Identities seen = new Identities();
    /** The order of the ids does not depend on the order of the values. */
    private final Map<Long, Descriptor> byId = new TreeMap<>();

    private byte[] header = {};
    private int taught;

    public Dictionary(Catalog catalog) {
        this.catalog = catalog;
    }

    void add(Descriptor descriptor) {
        if (seen.get(descriptor) == Identities.ABSENT) {
            Descriptor other = byId.put(descriptor.id, descriptor);
            if (other != null && !other.isAt(descriptor.bytes, 0, descriptor.bytes.length)) {
                // Reading both gives the error that names them.
                readHeader(concatenate(List.of(other, descriptor)), catalog);
            }
            seen.put(descriptor, 0);
            header = concatenate(byId.values());
        }
    }

    public byte[] header() {
        return header;
    }

    private static byte[] concatenate(Collection<Descriptor> descriptors) {
        ByteSink header = new ByteSink(0);
        for (Descriptor descriptor : descriptors) {
            header.writeBytes(descriptor.bytes);
        }
        return header.toByteArray();
    }

    public static void readHeader(byte[] header, Catalog catalog) {
        for (ByteSource source = new ByteSource(header); source.hasMore(); ) {
            catalog.readDescriptor(source);
        }
    }

    /** Lets the writer's own serializer read what the batch holds so far. */
    void teachOwnCatalog() {
        if (taught < byId.size()) {
            readHeader(header(), catalog);
            taught = byId.size();
        }
    }
}
