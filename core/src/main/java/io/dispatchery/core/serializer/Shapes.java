package io.dispatchery.core.serializer;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.core.serializer.graph.Catalog;
import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.Descriptor;
import io.dispatchery.core.serializer.graph.Shape;
import io.dispatchery.core.serializer.hook.SerializableShapes;
import io.dispatchery.core.serializer.jdk.JdkShapes;
import io.dispatchery.core.serializer.object.ArrayShape;
import io.dispatchery.core.serializer.object.ClassShape;
import io.dispatchery.core.serializer.object.ClosedRecordShape;
import io.dispatchery.core.serializer.object.EnumShape;
import io.dispatchery.core.serializer.object.LambdaShape;
import io.dispatchery.core.serializer.object.RecordShape;
import io.dispatchery.core.serializer.registered.Registrations;
import java.io.Serializable;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Chooses the shape of a class. It belongs to one serializer, so it keeps no class alive past that. */
final class Shapes implements Catalog.Finder {
    private final Classes classes;
    private final Registrations registrations;
    private final NonSerializable others;

    Shapes(Classes classes, Map<String, String> serializers, List<String> copied) {
        this.classes = classes;
        try {
            registrations = new Registrations(serializers, classes);
        } catch (DispatcheryException e) {
            throw KryoProvider.badValue(KryoProvider.SERIALIZERS, e.getMessage());
        }
        others = new NonSerializable(copied, classes, registrations);
    }

    @Override
    public Shape forWriting(Object value) {
        if (value instanceof Class<?> named) {
            return ClassShape.of(named, classes);
        }
        Class<?> type = value.getClass();
        try {
            Shape shape = type.isHidden() ? LambdaShape.of(value, classes) : special(type);
            if (shape != null) {
                if (!Proxy.isProxyClass(type)) {
                    classes.checkVisible(type);
                }
                return shape;
            }
            shape = value instanceof Serializable ? SerializableShapes.replacing(type, new Own(type)) : null;
            return shape != null ? shape : new Own(type).get();
        } catch (LinkageError e) {
            throw Classes.unloadable(type.getName(), e);
        }
    }

    /** Finds the shape under which the objects of a class are themselves written. */
    private final class Own implements Supplier<Shape> {
        private final Class<?> type;

        Own(Class<?> type) {
            this.type = type;
        }

        @Override
        public Shape get() {
            return ordinary(type, null);
        }
    }

    @Override
    public @Nullable Shape forReading(Descriptor.Kind kind, List<String> names) {
        if (kind == Descriptor.Kind.LAMBDA) {
            return LambdaShape.named(names, classes);
        }
        Class<?> type = classes.load(names.get(0));
        if (kind == Descriptor.Kind.CLASS_OBJECT) {
            return ClassShape.of(type, classes);
        } else if (kind == Descriptor.Kind.CLOSED_RECORD) {
            return type.isRecord() ? new ClosedRecordShape(type, classes) : null;
        }
        Shape shape = special(type);
        if (shape == null && type.isRecord() && RecordShape.of(type) == null) {
            throw NonSerializable.closed(type);
        }
        return shape != null ? shape : ordinary(type, names.subList(1, names.size()));
    }

    @Override
    public Shape builtIn(int index) {
        return JdkShapes.at(index, classes);
    }

    /** Returns null for a class that goes by its hooks or its fields. */
    private @Nullable Shape special(Class<?> type) {
        Shape registered = registrations.shapeOf(type);
        if (registered != null) {
            return registered;
        } else if (type.isArray()) {
            return ArrayShape.of(type);
        } else if (Enum.class.isAssignableFrom(type) && type != Enum.class) {
            return EnumShape.of(type);
        }
        return JdkShapes.of(type, classes);
    }

    private Shape ordinary(Class<?> type, @Nullable List<String> sentFields) {
        if (!Serializable.class.isAssignableFrom(type)) {
            return others.shapeOf(type);
        }
        classes.checkVisible(type);
        return SerializableShapes.of(type, sentFields, classes);
    }
}
