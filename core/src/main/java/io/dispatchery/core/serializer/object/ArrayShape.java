package io.dispatchery.core.serializer.object;

import io.dispatchery.core.serializer.graph.GraphCopier;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Shape;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** An array of objects. */
public final class ArrayShape extends Shape {
    private final Class<?> arrayType;

    private ArrayShape(Class<?> type) {
        super(type, "", Identity.BEFORE_CONTENTS);
        this.arrayType = type;
    }

    public static Shape of(Class<?> type) {
        return new ArrayShape(type);
    }

    @Override
    public void write(Object value, GraphWriter out) {
        @Nullable Object[] array = (Object[]) value;
        out.sink().writeVarLong(array.length);
        for (Object element : array) {
            out.write(element);
        }
    }

    @Override
    public Object read(GraphReader in) {
        @Nullable Object[] array = (Object[]) Array.newInstance(arrayType.componentType(), in.readLength(arrayType));
        in.started(array);
        for (int i = 0; i < array.length; i++) {
            array[i] = in.read();
        }
        return array;
    }

    @Override
    public Object copy(Object value, GraphCopier copier) {
        @Nullable Object[] array = ((Object[]) value).clone();
        for (int i = 0; i < array.length; i++) {
            array[i] = copier.copy(array[i]);
        }
        return array;
    }
}
