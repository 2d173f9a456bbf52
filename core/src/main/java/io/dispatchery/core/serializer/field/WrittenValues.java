package io.dispatchery.core.serializer.field;

import java.io.IOException;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import org.jspecify.annotations.Nullable;

/** Collects the values that a hook gives for the fields of its class. */
public final class WrittenValues extends ObjectOutputStream.PutField {
    private final Fields fields;
    private final @Nullable Object[] values;

    public WrittenValues(Fields fields) {
        this.fields = fields;
        values = new Object[fields.slots.size()];
    }

    /** The values in the order of the fields. One that was not given is null or zero. */
    public @Nullable Object[] toArray() {
        for (int i = 0; i < values.length; i++) {
            if (values[i] == null) {
                values[i] = fields.slots.get(i).zero();
            }
        }
        return values;
    }

    @Override
    public void put(String name, @Nullable Object value) {
        int index = fields.indexOf(name);
        if (index < 0) {
            throw new IllegalArgumentException(fields.owner.getName() + " has no serializable field " + name);
        }
        values[index] = value;
    }

    @Override
    public void put(String name, boolean value) {
        put(name, (Object) value);
    }

    @Override
    public void put(String name, byte value) {
        put(name, (Object) value);
    }

    @Override
    public void put(String name, char value) {
        put(name, (Object) value);
    }

    @Override
    public void put(String name, short value) {
        put(name, (Object) value);
    }

    @Override
    public void put(String name, int value) {
        put(name, (Object) value);
    }

    @Override
    public void put(String name, long value) {
        put(name, (Object) value);
    }

    @Override
    public void put(String name, float value) {
        put(name, (Object) value);
    }

    @Override
    public void put(String name, double value) {
        put(name, (Object) value);
    }

    @Override
    @SuppressWarnings({"deprecation", "removal"}) // It is abstract.
    public void write(ObjectOutput out) throws IOException {
        ((ObjectOutputStream) out).writeFields();
    }
}
