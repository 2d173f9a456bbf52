package io.dispatchery.core.serializer.graph;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.serializer.ForeignClassException;
import java.lang.reflect.Proxy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The classes that one serializer's loader gives by name. */
public final class Classes {
    private static final List<Class<?>> PRIMITIVES = List.of(
            boolean.class,
            byte.class,
            short.class,
            char.class,
            int.class,
            long.class,
            float.class,
            double.class,
            void.class);

    public final ClassLoader loader;

    public Classes(ClassLoader loader) {
        this.loader = loader;
    }

    public static boolean isJdk(Class<?> type) {
        ClassLoader owner = type.getClassLoader();
        return owner == null || owner == ClassLoader.getPlatformClassLoader();
    }

    public Class<?> load(String name) {
        for (Class<?> primitive : PRIMITIVES) {
            if (primitive.getName().equals(name)) {
                return primitive;
            }
        }
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            throw new DispatcheryException(
                    "class " + name
                            + " is missing; give its jar to the builder, or its loader to JobOptions.classLoader",
                    e);
        } catch (LinkageError e) {
            throw unloadable(name, e);
        }
    }

    /** Returns null if the loader has no such class. */
    public @Nullable Class<?> find(String name) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException | LinkageError absent) {
            return null;
        }
    }

    /** Refuses a class that a reader would not find under its name. */
    public void checkVisible(Class<?> type) {
        if (!isVisible(type)) {
            throw new ForeignClassException(type.isHidden() ? type.getNestHost() : type);
        }
    }

    /** The class of a lambda is found through the class that declares it, and that of a proxy is made anew. */
    boolean isVisible(Class<?> type) {
        if (type.getClassLoader() == null) {
            return true;
        } else if (Proxy.isProxyClass(type)) {
            return type.getClassLoader() == loader;
        }
        Class<?> named = type.isHidden() ? type.getNestHost() : type;
        return find(named.getName()) == named;
    }

    public static DispatcheryException unloadable(String name, LinkageError cause) {
        return new DispatcheryException("cannot load class " + name + ": " + cause, cause);
    }

    public static DispatcheryException differentBuild(String name, @Nullable Throwable cause) {
        return new DispatcheryException(
                "class " + name + " differs from the one that wrote this value; run the same build of it everywhere",
                cause);
    }
}
