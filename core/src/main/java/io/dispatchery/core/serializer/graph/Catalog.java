package io.dispatchery.core.serializer.graph;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.task.PermanentFailureException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Remembers the shapes that one serializer has found, by class and by id. Thread-safe. */
public final class Catalog {
    private static final int RECENT = 1 << 8;

    /** Finds the shapes that a catalog does not have yet. */
    public interface Finder {
        /** Throws a {@link Refusal} if the object cannot travel. */
        Shape forWriting(Object value);

        /** Returns null if there is no such shape. */
        @Nullable
        Shape forReading(Descriptor.Kind kind, List<String> names);

        Shape builtIn(int index);
    }

    private final Finder finder;
    private final Classes classes;
    private final Map<Class<?>, Shape> byClass = new ConcurrentHashMap<>();
    private final Map<Class<?>, Shape> classObjects = new ConcurrentHashMap<>();
    private final Map<Long, Shape> byId = new ConcurrentHashMap<>();

    // Races on these arrays are harmless, since a shape's fields are final or volatile.
    private final @Nullable Shape[] recent = new Shape[RECENT];
    private final @Nullable Shape[] byTag = new Shape[256];

    public Catalog(Finder finder, Classes classes) {
        this.finder = finder;
        this.classes = classes;
    }

    Shape of(Object value) {
        Shape shape = byClass.get(value.getClass());
        return shape != null ? shape : learn(value);
    }

    private Shape learn(Object value) {
        if (value instanceof Class<?> type) {
            Shape known = classObjects.get(type);
            return known != null ? known : remember(classObjects, type, finder.forWriting(type));
        }
        Shape shape = finder.forWriting(value);
        // A class of another loader travels if it has itself replaced. Remembering it would keep that loader alive.
        return classes.isVisible(value.getClass()) ? remember(byClass, value.getClass(), shape) : shape;
    }

    /** All threads get the same shape, since a writer tells shapes apart by identity. */
    private static Shape remember(Map<Class<?>, Shape> shapes, Class<?> type, Shape shape) {
        return Objects.requireNonNullElse(shapes.putIfAbsent(type, shape), shape);
    }

    Shape withTag(int tag) {
        Shape shape = byTag[tag];
        if (shape == null) {
            shape = finder.builtIn(tag - Tag.FIRST_BUILT_IN);
            byTag[tag] = shape;
        }
        return shape;
    }

    @Nullable
    Shape withId(long id) {
        int slot = (int) id & (RECENT - 1);
        Shape shape = recent[slot];
        if (shape == null || shape.descriptor.id != id) {
            shape = byId.get(id);
            recent[slot] = shape;
        }
        return shape;
    }

    /** Reads a descriptor with its length. From then on its shape is also known by its id. */
    Shape readDescriptor(ByteSource source) {
        int length = source.readCount();
        int at = source.take(length);
        if (length <= Descriptor.ID_BYTES + 1) {
            throw new MalformedBytesException("the name of a class is cut short");
        }
        byte[] bytes = source.array();
        long id = Descriptor.idAt(bytes, at);
        Shape known = withId(id);
        if (known != null && known.descriptor.isAt(bytes, at, length)) {
            return known;
        }
        Shape shape = resolve(bytes, at, length);
        known = byId.putIfAbsent(id, shape);
        if (known != null && !known.descriptor.isAt(bytes, at, length)) {
            throw new PermanentFailureException(
                    shape.name + " and " + known.name + " have the same hash in this encoding; rename one of them");
        }
        return shape;
    }

    @SuppressWarnings("EnumOrdinal") // Descriptor writes it so.
    private Shape resolve(byte[] bytes, int from, int length) {
        ByteSource source = new ByteSource(bytes, from + Descriptor.ID_BYTES, length - Descriptor.ID_BYTES);
        int kind = source.readByte();
        if (kind >= Descriptor.Kind.values().length) {
            throw new MalformedBytesException("no kind of class has the number " + kind);
        }
        List<String> names = new ArrayList<>();
        while (source.hasMore()) {
            names.add(source.readString());
        }
        String name = names.get(0);
        // Finding a shape may run the static initializer of its class.
        SerialFilter.checkNow(classes.load(name));
        Shape shape;
        try {
            shape = finder.forReading(Descriptor.Kind.values()[kind], names);
        } catch (Refusal refusal) {
            throw new DispatcheryException("cannot read " + name + ". " + refusal.getMessage());
        } catch (LinkageError e) {
            throw Classes.unloadable(name, e);
        }
        if (shape == null || !shape.descriptor.isAt(bytes, from, length)) {
            throw Classes.differentBuild(name, null);
        }
        return shape;
    }
}
