package io.dispatchery.task.shuffle.key;

import io.dispatchery.api.DispatcheryException;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A type of one of the program's libraries, which can only be used through reflection. */
record LibraryType(Class<?> type) {
    /** The supertype whose name ends so, or null. A copy of a library that is relocated keeps the ends of its names. */
    static @Nullable LibraryType above(@Nullable Class<?> type, String nameEnd) {
        if (type == null) {
            return null;
        } else if (type.getName().endsWith(nameEnd)) {
            return new LibraryType(type);
        }
        for (Class<?> implemented : type.getInterfaces()) {
            LibraryType found = above(implemented, nameEnd);
            if (found != null) {
                return found;
            }
        }
        return above(type.getSuperclass(), nameEnd);
    }

    /** The type of this name, as a class of the same library sees it. */
    static LibraryType named(String name, Class<?> ofLibrary) {
        try {
            return new LibraryType(Class.forName(name, false, ofLibrary.getClassLoader()));
        } catch (ClassNotFoundException e) {
            throw unknownVersion(ofLibrary, name, e);
        }
    }

    /** Another type, by a name that is relative to this one's package. */
    LibraryType sibling(String name) {
        return named(type.getPackageName() + "." + name, type);
    }

    boolean hasMethod(String name) {
        return Arrays.stream(type.getMethods())
                .anyMatch(method -> method.getName().equals(name));
    }

    Method method(String name, Class<?>... parameters) {
        try {
            return type.getMethod(name, parameters);
        } catch (NoSuchMethodException e) {
            throw unknownVersion(type, name, e);
        }
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The caller knows the library's method.
    static <T> T call(Method method, Object receiver, Object... arguments) {
        try {
            return (T) method.invoke(receiver, arguments);
        } catch (ReflectiveOperationException e) {
            throw new DispatcheryException("cannot call " + method + " on a key", e);
        }
    }

    private static DispatcheryException unknownVersion(Class<?> type, String missing, Exception cause) {
        return new DispatcheryException(
                "the library of " + type.getName() + " has no " + missing
                        + ", so keys of that type cannot be hashed; give a key strategy (withKeyStrategy)",
                cause);
    }
}
