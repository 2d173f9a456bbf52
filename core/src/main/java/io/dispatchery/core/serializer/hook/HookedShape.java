package io.dispatchery.core.serializer.hook;

import static java.util.Objects.requireNonNull;

import io.dispatchery.core.serializer.field.Fields;
import io.dispatchery.core.serializer.field.OpenFields;
import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.Descriptor;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Shape;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

    /** Each of the JDK's classes is described as its name without the package and the names of its fields, with commas between. */
    static Shape of(Class<?> type, Constructor<?> constructor, List<Fields> hierarchy, @Nullable List<String> sent) {
        Map<String, Fields> jdk = new LinkedHashMap<>();
        List<String> described = new ArrayList<>();
        List<Level> others = new ArrayList<>();
        StringBuilder layout = new StringBuilder("hooked ");
        for (Fields fields : hierarchy) {
            if (Classes.isJdk(fields.owner)) {
                jdk.put(nameOf(fields.owner), fields);
                described.add(nameOf(fields.owner) + "," + String.join(",", fields.names()));
            } else {
                others.add(new Level(fields, fields.names()));
                layout.append(fields.layout()).append('/');
            }
        }
        List<String> names = new ArrayList<>(sent == null ? described : sent);
        List<Level> levels = new ArrayList<>();
        for (String description : names) {
            List<String> written = split(description);
            // What the writer has in a superclass that this JDK lacks is read and dropped, as Java serialization does.
            Fields fields = written.isEmpty() ? null : jdk.get(written.remove(0));
            levels.add(new Level(fields != null ? fields : requireNonNull(OpenFields.of(Object.class)), written));
        }
        levels.addAll(others);
        names.add(0, type.getName());
        return new HookedShape(
                type, Descriptor.of(Descriptor.Kind.CLASS, layout.toString(), names), constructor, levels);
    }

    private static String nameOf(Class<?> type) {
        return type.getName().substring(type.getPackageName().length() + 1);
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
