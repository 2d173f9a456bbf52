package io.dispatchery.core.serializer.hook;

import io.dispatchery.core.serializer.field.Fields;
import io.dispatchery.core.serializer.field.JdkAccess;
import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.Refusal;
import io.dispatchery.core.serializer.graph.Shape;
import io.dispatchery.core.serializer.object.ClosedRecordShape;
import io.dispatchery.core.serializer.object.PlainShape;
import io.dispatchery.core.serializer.object.RecordShape;
import java.io.Externalizable;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the shape of a serializable class, by the rules of Java serialization. */
public final class SerializableShapes {
    private SerializableShapes() {}

    /** Returns null if the class has no {@code writeReplace}. Its own shape is sought only when that is needed. */
    public static @Nullable Shape replacing(Class<?> type, Supplier<Shape> own) {
        MethodHandle writeReplace = JdkAccess.hook("writeReplace", type);
        return writeReplace == null ? null : ReplacingShape.of(type, writeReplace, own);
    }

    /**
     * The shape of the objects that are written as themselves.
     *
     * @param sent how the writer described the JDK's classes among the class and its superclasses, or null for a writer
     */
    public static Shape of(Class<?> type, @Nullable List<String> sent, Classes classes) {
        Shape shape;
        if (type.isRecord()) {
            shape = RecordShape.of(type);
            if (shape == null) {
                return new ClosedRecordShape(type, classes);
            }
        } else if (type.isHidden() || type.isInterface() || type == ObjectStreamClass.class) {
            throw new Refusal(type, "No other JVM could make it; send what it holds instead");
        } else if (Externalizable.class.isAssignableFrom(type)) {
            shape = ExternalizableShape.of(type);
        } else {
            shape = byLevels(type, sent);
        }
        MethodHandle readResolve = JdkAccess.hook("readResolve", type);
        return readResolve == null ? shape : ResolvingShape.of(shape, readResolve);
    }

    private static Shape byLevels(Class<?> type, @Nullable List<String> sent) {
        List<Fields> levels = new ArrayList<>();
        boolean plain = true;
        Class<?> level = type;
        for (; Serializable.class.isAssignableFrom(level); level = level.getSuperclass()) {
            levels.add(0, Fields.serializable(level));
            plain = plain
                    && !Classes.isJdk(level)
                    && JdkAccess.hook("writeObject", level) == null
                    && JdkAccess.hook("readObject", level) == null;
        }
        Constructor<?> constructor = JdkAccess.serializationConstructor(type);
        if (constructor == null) {
            throw new Refusal(
                    type,
                    "Its superclass " + level.getName() + " is not Serializable, and has no constructor without"
                            + " parameters that it may call. Give it one, or make it Serializable");
        }
        return plain ? new PlainShape(type, constructor, levels) : HookedShape.of(type, constructor, levels, sent);
    }
}
