package io.dispatchery.core.serializer.field;

import static java.util.Objects.requireNonNull;

import io.dispatchery.core.serializer.graph.GraphReader;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values of one class's fields, under the names that the writer's version of the class has for them. */
public final class ReadValues extends ObjectInputStream.GetField {
    private final Fields fields;
    private final List<String> names;
    private final @Nullable Object[] values;

    ReadValues(Fields fields, List<String> names, @Nullable Object[] values) {
        this.fields = fields;
        this.names = names;
        this.values = values;
    }

    public static ReadValues read(Fields fields, List<String> names, GraphReader in) {
        @Nullable Object[] values = new Object[names.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = in.read();
        }
        return new ReadValues(fields, names, values);
    }

    /** Returns -1 for a field that only the reader's version of the class has. */
    private int indexOf(String name) {
        int index = names.indexOf(name);
        if (index < 0 && fields.indexOf(name) < 0) {
            throw new IllegalArgumentException(fields.owner.getName() + " has no serializable field " + name);
        }
        return index;
    }

    private Object primitive(String name, Object otherwise) {
        return requireNonNull(get(name, otherwise), name);
    }

    @Override
    public ObjectStreamClass getObjectStreamClass() {
        return ObjectStreamClass.lookup(fields.owner);
    }

    @Override
    public boolean defaulted(String name) {
        return indexOf(name) < 0;
    }

    @Override
    public @Nullable Object get(String name, @Nullable Object otherwise) {
        int index = indexOf(name);
        return index < 0 ? otherwise : values[index];
    }

    @Override
    public boolean get(String name, boolean otherwise) {
        return (Boolean) primitive(name, otherwise);
    }

    @Override
    public byte get(String name, byte otherwise) {
        return (Byte) primitive(name, otherwise);
    }

    @Override
    public char get(String name, char otherwise) {
        return (Character) primitive(name, otherwise);
    }

    @Override
    public short get(String name, short otherwise) {
        return (Short) primitive(name, otherwise);
    }

    @Override
    public int get(String name, int otherwise) {
        return (Integer) primitive(name, otherwise);
    }

    @Override
    public long get(String name, long otherwise) {
        return (Long) primitive(name, otherwise);
    }

    @Override
    public float get(String name, float otherwise) {
        return (Float) primitive(name, otherwise);
    }

    @Override
    public double get(String name, double otherwise) {
        return (Double) primitive(name, otherwise);
    }
}
