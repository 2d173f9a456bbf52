package io.dispatchery.core.serializer.hook;

import io.dispatchery.core.serializer.field.JdkAccess;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Refusal;
import io.dispatchery.core.serializer.graph.Shape;
import java.io.Externalizable;
import java.io.IOException;
import java.lang.reflect.Constructor;

/** An object that writes and reads all of itself. */
final class ExternalizableShape extends Shape {
    private final Constructor<?> constructor;

    private ExternalizableShape(Class<?> type, Constructor<?> constructor) {
        super(type, "externalizable", Identity.BEFORE_CONTENTS);
        this.constructor = constructor;
    }

    static Shape of(Class<?> type) {
        Constructor<?> constructor = JdkAccess.externalizationConstructor(type);
        if (constructor == null) {
            throw new Refusal(type, "It is Externalizable, so give it a public constructor without parameters");
        }
        return new ExternalizableShape(type, constructor);
    }

    @Override
    public void write(Object value, GraphWriter out) throws IOException {
        HookOutput stream = new HookOutput(out, value, null);
        try {
            ((Externalizable) value).writeExternal(stream);
        } finally {
            stream.finish();
        }
    }

    @Override
    public Object read(GraphReader in) throws IOException, ReflectiveOperationException {
        Externalizable value = (Externalizable) constructor.newInstance();
        in.started(value);
        HookInput stream = new HookInput(in, value, null);
        try {
            value.readExternal(stream);
        } finally {
            stream.rethrowFailure();
        }
        stream.skipRest();
        return value;
    }
}
