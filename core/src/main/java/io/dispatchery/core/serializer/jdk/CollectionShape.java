package io.dispatchery.core.serializer.jdk;

import io.dispatchery.core.serializer.graph.Descriptor;
import io.dispatchery.core.serializer.graph.GraphCopier;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Shape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import org.jspecify.annotations.Nullable;

/** An {@link ArrayList}, a {@link HashSet} or a {@link LinkedHashSet}. These are too common to go through their hooks. */
final class CollectionShape extends Shape {
    private CollectionShape(Class<?> type, Descriptor descriptor) {
        super(type.getName(), type, descriptor, Identity.BEFORE_CONTENTS);
    }

    static Shape of(Class<?> type, Descriptor descriptor) {
        return new CollectionShape(type, descriptor);
    }

    @Override
    public void write(Object value, GraphWriter out) {
        @Nullable Object[] elements = elementsOf(value);
        out.sink().writeVarLong(elements.length);
        for (Object element : elements) {
            out.write(element);
        }
    }

    @Override
    public Object read(GraphReader in) {
        int size = in.readLength(Object[].class);
        Collection<@Nullable Object> collection = create(size);
        in.started(collection);
        for (int i = 0; i < size; i++) {
            collection.add(in.read());
        }
        return collection;
    }

    @Override
    public Object copy(Object value, GraphCopier copier) {
        @Nullable Object[] elements = elementsOf(value);
        Collection<@Nullable Object> collection = create(elements.length);
        for (Object element : elements) {
            collection.add(copier.copy(element));
        }
        return collection;
    }

    private @Nullable Object[] elementsOf(Object value) {
        Collection<?> all = (Collection<?>) value;
        return (type == HashSet.class && StableOrder.startsWithEnum(all) ? StableOrder.of(all) : all).toArray();
    }

    private Collection<@Nullable Object> create(int size) {
        return type == ArrayList.class
                ? new ArrayList<>(size)
                : type == HashSet.class
                        ? new HashSet<>(MapShape.capacity(size))
                        : new LinkedHashSet<>(MapShape.capacity(size));
    }
}
