package io.dispatchery.core.serializer.hook;

import io.dispatchery.core.serializer.field.Fields;
import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.Descriptor;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Shape;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A serializable class that has or inherits a {@code writeObject} or {@code readObject} method, or extends a class of the
 * JDK. The JDK's fields differ between its versions, so the descriptor lists them and the reader matches them by name.
 */
final class HookedShape extends Shape {
    private final Constructor<?> constructor;
    private final Level[] levels;
    private final boolean comparesByIdentity;

    private HookedShape(Class<?> type, Descriptor descriptor, Constructor<?> constructor, List<Level> levels) {
        super(type.getName(), type, descriptor, Identity.BEFORE_CONTENTS);
        this.constructor = constructor;
        this.levels = levels.toArray(new Level[0]);
        comparesByIdentity = IdentityHashMap.class.isAssignableFrom(type);
    }

    static Shape of(Class<?> type, Constructor<?> constructor, List<Fields> classes, @Nullable List<String> sent) {
        List<String> names = new ArrayList<>(List.of(type.getName()));
        StringBuilder layout = new StringBuilder();
        List<Level> levels = new ArrayList<>();
        for (Fields fields : classes) {
            List<String> written = fields.names();
            if (Classes.isJdk(fields.owner)) {
                if (sent != null && names.size() <= sent.size()) {
                    written = split(sent.get(names.size() - 1));
                }
                names.add(String.join(",", written));
            } else {
                layout.append(fields.layout()).append('/');
            }
            levels.add(new Level(fields, written));
        }
        return new HookedShape(
                type, Descriptor.of(Descriptor.Kind.CLASS, "hooked " + layout, names), constructor, levels);
    }

    private static List<String> split(String joined) {
        List<String> names = new ArrayList<>();
        for (String name : joined.split(",", -1)) {
            if (!name.isEmpty()) {
                // Hooks ask for fields by constants, which are found quickest when they are the same objects.
                names.add(name.intern());
            }
        }
        return names;
    }

    @Override
    public void write(Object value, GraphWriter out) throws Throwable {
        if (comparesByIdentity) {
            out.shareScalars();
        }
        for (Level level : levels) {
            level.write(value, out);
        }
    }

    @Override
    public Object read(GraphReader in) throws Throwable {
        Object value = constructor.newInstance();
        in.started(value);
        for (Level level : levels) {
            level.read(value, in);
        }
        return value;
    }
}
