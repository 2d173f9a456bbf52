package io.dispatchery.core.serializer.hook;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.core.serializer.field.Fields;
import io.dispatchery.core.serializer.field.JdkAccess;
import io.dispatchery.core.serializer.field.ReadValues;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Tag;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One class in the hierarchy of a serializable object, with its fields and its hooks. */
final class Level {
    final Fields fields;
    /** The names of the fields in the encoding. */
    private final List<String> written;

    private final boolean sameFields;
    private final @Nullable MethodHandle writeObject;
    private final @Nullable MethodHandle readObject;

    Level(Fields fields, List<String> written) {
        this.fields = fields;
        this.written = written;
        sameFields = written.equals(fields.names());
        writeObject = adapt(JdkAccess.hook("writeObject", fields.owner), HookOutput.class);
        readObject = adapt(JdkAccess.hook("readObject", fields.owner), HookInput.class);
    }

    private static @Nullable MethodHandle adapt(@Nullable MethodHandle hook, Class<?> stream) {
        return hook == null ? null : hook.asType(MethodType.methodType(void.class, Object.class, stream));
    }

    void write(Object value, GraphWriter out) throws Throwable {
        if (writeObject == null) {
            writeFields(fields.getAll(value), out);
            out.sink().write(Tag.END);
            return;
        }
        HookOutput stream = new HookOutput(out, value, this);
        try {
            writeObject.invokeExact(value, stream);
        } finally {
            stream.finish();
        }
    }

    /** A class with no fields writes nothing for them, so its two hooks need not agree on asking for them. */
    void writeFields(@Nullable Object[] values, GraphWriter out) {
        if (values.length > 0) {
            out.sink().write(Tag.FIELDS);
        }
        for (int i = 0; i < values.length; i++) {
            fields.slots.get(i).write(values[i], out);
        }
    }

    void read(Object value, GraphReader in) throws Throwable {
        if (readObject == null) {
            // A writeObject that has no readObject need not have written the fields.
            if (HookInput.peek(in) == Tag.FIELDS) {
                readFieldsInto(value, in);
            }
            HookInput.skipToEnd(in, this);
            return;
        }
        HookInput stream = new HookInput(in, value, this);
        try {
            readObject.invokeExact(value, stream);
        } finally {
            stream.rethrowFailure();
        }
        stream.skipRest();
    }

    boolean hasWrittenFields() {
        return !written.isEmpty();
    }

    void readFieldsInto(Object value, GraphReader in) throws Throwable {
        if (sameFields) {
            expectFields(in);
            fields.readAll(value, in);
        } else {
            fields.setAll(value, readFields(in));
        }
    }

    ReadValues readFields(GraphReader in) {
        expectFields(in);
        return ReadValues.read(fields, written, in);
    }

    private void expectFields(GraphReader in) {
        if (hasWrittenFields() && in.source().readByte() != Tag.FIELDS) {
            throw new DispatcheryException("cannot read " + fields.owner.getName()
                    + ": its readObject asks for its fields where its writeObject did not write them");
        }
    }
}
