package io.dispatchery.core.serializer.field;

import static java.util.Objects.requireNonNull;

import java.io.OptionalDataException;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the JDK's {@code ReflectionFactory} offers to serializers: constructors and hooks, found by the rules of Java
 * serialization even in closed classes. It is called by reflection, since javac warns at every mention of it.
 */
public final class JdkAccess {
    private static final Object FACTORY = findFactory();

    private JdkAccess() {}

    private static Object findFactory() {
        try {
            return Class.forName("sun.reflect.ReflectionFactory")
                    .getMethod("getReflectionFactory")
                    .invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JVM lacks the module jdk.unsupported", e);
        }
    }

    /** The hook of this name, such as {@code writeObject}, or null if the class has none. */
    public static @Nullable MethodHandle hook(String name, Class<?> type) {
        return (MethodHandle) call(name + "ForSerialization", List.of(Class.class), type);
    }

    /** Makes an object and runs the constructor of its nearest superclass that is not serializable, if it may. */
    public static @Nullable Constructor<?> serializationConstructor(Class<?> type) {
        return (Constructor<?>) call("newConstructorForSerialization", List.of(Class.class), type);
    }

    public static @Nullable Constructor<?> externalizationConstructor(Class<?> type) {
        return (Constructor<?>) call("newConstructorForExternalization", List.of(Class.class), type);
    }

    /** Makes an object and runs no constructor. */
    public static Constructor<?> allocator(Class<?> type) {
        return (Constructor<?>) requireNonNull(call(
                "newConstructorForSerialization",
                List.of(Class.class, Constructor.class),
                type,
                Object.class.getConstructors()[0]));
    }

    /** The exception for a hook that asks for an object where this much primitive data comes, or else the end. */
    public static OptionalDataException noObject(int length) {
        OptionalDataException exception = (OptionalDataException)
                requireNonNull(call("newOptionalDataExceptionForSerialization", List.of(boolean.class), length == 0));
        exception.length = length;
        return exception;
    }

    private static @Nullable Object call(String method, List<Class<?>> parameters, Object... arguments) {
        try {
            return FACTORY.getClass()
                    .getMethod(method, parameters.toArray(new Class<?>[0]))
                    .invoke(FACTORY, arguments);
        } catch (InvocationTargetException e) {
            throw new LinkageError(e.getCause() + " in ReflectionFactory." + method, e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this JVM lacks ReflectionFactory." + method, e);
        }
    }
}
