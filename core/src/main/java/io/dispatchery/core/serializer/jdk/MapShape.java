package io.dispatchery.core.serializer.jdk;

import io.dispatchery.core.serializer.field.Fields;
import io.dispatchery.core.serializer.graph.Descriptor;
import io.dispatchery.core.serializer.graph.GraphCopier;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Shape;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link HashMap} or a {@link LinkedHashMap}. These are too common to go through their hooks. */
final class MapShape extends Shape {
    private static final float LOAD_FACTOR = 0.75f;

    /** The one field of a linked map says whether it is in the order of access, which none of its methods tells. */
    private final @Nullable Fields linked;

    private final int accessOrder;

    private MapShape(Class<?> type, Descriptor descriptor) {
        super(type.getName(), type, descriptor, Identity.BEFORE_CONTENTS);
        linked = type == LinkedHashMap.class ? Fields.serializable(type) : null;
        accessOrder = linked == null ? -1 : linked.indexOf("accessOrder");
    }

    static Shape of(Class<?> type, Descriptor descriptor) {
        return new MapShape(type, descriptor);
    }

    /** This is what Java serialization chooses, so that the order of iteration is the same. */
    static int capacity(int size) {
        return Math.max(16, (int) (size / LOAD_FACTOR + 1));
    }

    @Override
    public void write(Object value, GraphWriter out) throws Throwable {
        Map<?, ?> map = (Map<?, ?>) value;
        if (linked != null) {
            out.sink().writeBoolean(isByAccess(map));
        }
        out.sink().writeVarLong(map.size());
        for (Map.Entry<?, ?> entry : entriesOf(map)) {
            out.write(entry.getKey());
            out.write(entry.getValue());
        }
    }

    @Override
    public Object read(GraphReader in) {
        boolean byAccess = linked != null && in.source().readBoolean();
        int size = in.readLength(Map.Entry[].class);
        Map<@Nullable Object, @Nullable Object> map = create(size, byAccess);
        in.started(map);
        for (int i = 0; i < size; i++) {
            map.put(in.read(), in.read());
        }
        return map;
    }

    @Override
    public Object copy(Object value, GraphCopier copier) throws Throwable {
        Map<?, ?> original = (Map<?, ?>) value;
        Map<@Nullable Object, @Nullable Object> map = create(original.size(), isByAccess(original));
        for (Map.Entry<?, ?> entry : entriesOf(original)) {
            map.put(copier.copy(entry.getKey()), copier.copy(entry.getValue()));
        }
        return map;
    }

    private boolean isByAccess(Map<?, ?> map) throws Throwable {
        return linked != null && Boolean.TRUE.equals(linked.get(map, accessOrder));
    }

    private Iterable<? extends Map.Entry<?, ?>> entriesOf(Map<?, ?> map) {
        return linked == null && StableOrder.startsWithEnum(map.keySet()) ? StableOrder.of(map) : map.entrySet();
    }

    private Map<@Nullable Object, @Nullable Object> create(int size, boolean byAccess) {
        return linked == null
                ? new HashMap<>(capacity(size))
                : new LinkedHashMap<>(capacity(size), LOAD_FACTOR, byAccess);
    }
}
