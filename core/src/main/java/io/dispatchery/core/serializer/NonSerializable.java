package io.dispatchery.core.serializer;

import io.dispatchery.api.serializer.NotSerializable;
import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.Refusal;
import io.dispatchery.core.serializer.graph.Shape;
import io.dispatchery.core.serializer.object.CopiedShape;
import io.dispatchery.core.serializer.object.RecordShape;
import io.dispatchery.core.serializer.registered.Registrations;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides about a class that is not serializable and has no registered serializer. A copy of it may not mean what the
 * original meant, so it travels only as a record, by the user's word, or if each copy equals its original.
 */
final class NonSerializable {
    /** A Kotlin function that has no result returns this singleton. */
    private static final String KOTLIN_UNIT = "kotlin.Unit";

    private final List<String> named;
    private final Classes classes;
    private final Registrations registrations;

    NonSerializable(List<String> named, Classes classes, Registrations registrations) {
        for (String name : named) {
            if (!name.matches("(\\p{javaJavaIdentifierPart}+\\.)*(\\p{javaJavaIdentifierPart}+\\*?|\\*)")) {
                throw KryoProvider.badValue(
                        KryoProvider.CLASSES,
                        name + " is neither the name of a class nor the start of one followed by *");
            }
        }
        this.named = named;
        this.classes = classes;
        this.registrations = registrations;
    }

    Shape shapeOf(Class<?> type) {
        if (type.isHidden()) {
            throw new Refusal(
                    type,
                    "Give the lambda a type that extends Serializable, or cast it: (Function<A, B> & Serializable)."
                            + " In Kotlin, mark it @JvmSerializableLambda");
        }
        NotSerializable mark = markOn(type);
        if (mark != null) {
            throw new Refusal(type, mark.value());
        }
        // Its own loader may have a serializer for it that this one lacks.
        classes.checkVisible(type);
        if (type.isRecord()) {
            Shape shape = RecordShape.of(type);
            if (shape == null) {
                throw closed(type);
            }
            return shape;
        }
        boolean trusted = isNamed(type) || type.getName().equals(KOTLIN_UNIT);
        boolean jdk = Classes.isJdk(type) && type != Object.class;
        Shape shape = jdk ? null : CopiedShape.of(type, trusted ? null : remedies(type));
        if (shape == null) {
            throw isClosed(type)
                    ? closed(type)
                    : new Refusal(
                            type,
                            "Create it inside the task, make its field transient, or register a Kryo serializer for it"
                                    + " with the setting " + KryoProvider.SERIALIZERS.key() + misspellings());
        } else if (!trusted && !hasOwnEquals(type)) {
            throw new Refusal(
                    type,
                    "It is not Serializable, and has no equals to show that a copy means the same. " + remedies(type)
                            + misspellings());
        }
        return shape;
    }

    static Refusal closed(Class<?> type) {
        return new Refusal(type, "Add \"opens " + type.getPackageName() + ";\" to " + type.getModule());
    }

    private static boolean isClosed(Class<?> type) {
        return !Classes.isJdk(type)
                && !type.getModule().isOpen(type.getPackageName(), NonSerializable.class.getModule());
    }

    private static String remedies(Class<?> type) {
        return "If it is a resource, create it inside the task or make its field transient. If it is "
                + (type.isAnonymousClass()
                        ? "a function, write it as a lambda or give it a Serializable type"
                        : "data, make it Serializable or a record")
                + ", name it in the setting " + KryoProvider.CLASSES.key()
                + ", or register a Kryo serializer for it with the setting " + KryoProvider.SERIALIZERS.key();
    }

    private String misspellings() {
        List<String> missing = registrations.missing();
        for (String name : named) {
            if (!name.endsWith("*") && classes.find(name) == null) {
                missing.add(name);
            }
        }
        return missing.isEmpty()
                ? ""
                : ". The settings name classes that this job does not have: " + String.join(", ", missing);
    }

    private boolean isNamed(Class<?> type) {
        for (String name : named) {
            if (name.endsWith("*")
                    ? type.getName().startsWith(name.substring(0, name.length() - 1))
                    : type.getName().equals(name)) {
                return true;
            }
        }
        return false;
    }

    private static boolean hasOwnEquals(Class<?> type) {
        try {
            return type.getMethod("equals", Object.class).getDeclaringClass() != Object.class;
        } catch (NoSuchMethodException e) {
            throw new LinkageError("every class has equals", e);
        }
    }

    private static @Nullable NotSerializable markOn(@Nullable Class<?> type) {
        if (type == null || Classes.isJdk(type)) {
            return null;
        }
        NotSerializable mark = type.getDeclaredAnnotation(NotSerializable.class);
        for (Class<?> implemented : type.getInterfaces()) {
            mark = mark != null ? mark : markOn(implemented);
        }
        return mark != null ? mark : markOn(type.getSuperclass());
    }
}
