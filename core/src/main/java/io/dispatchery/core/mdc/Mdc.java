package io.dispatchery.core.mdc;

import io.dispatchery.api.DispatcheryException;
import java.lang.reflect.Method;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The class {@code org.slf4j.MDC} as a job sees it, which may be another copy than Dispatchery's. */
final class Mdc {
    /**
     * The two methods of each copy, or none if it has no provider: such a copy prints a notice when it is first used, and
     * keeps nothing. The value is of the JDK's classes, so that a host's SLF4J does not keep Dispatchery's loader alive.
     */
    private static final ClassValue<Method[]> METHODS = new ClassValue<>() {
        @Override
        protected Method[] computeValue(Class<?> mdc) {
            try {
                if (!hasProvider(mdc.getClassLoader())) {
                    return new Method[0];
                }
                awaitProvider(mdc.getClassLoader());
                return new Method[] {mdc.getMethod("getCopyOfContextMap"), mdc.getMethod("setContextMap", Map.class)};
            } catch (ReflectiveOperationException e) {
                throw failure(e);
            }
        }
    };

    private final Method getter;
    private final Method setter;

    private Mdc(Method getter, Method setter) {
        this.getter = getter;
        this.setter = setter;
    }

    /** Null if the loader has no SLF4J, or one with no provider. */
    static @Nullable Mdc of(@Nullable ClassLoader loader) {
        try {
            Method[] methods = METHODS.get(Class.forName("org.slf4j.MDC", false, loader));
            return methods.length == 0 ? null : new Mdc(methods[0], methods[1]);
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }

    /** These are the three ways in which SLF4J 2 and 1.7 find one. */
    private static boolean hasProvider(@Nullable ClassLoader own) {
        ClassLoader loader = own != null ? own : ClassLoader.getSystemClassLoader();
        return System.getProperty("slf4j.provider") != null
                || loader.getResource("META-INF/services/org.slf4j.spi.SLF4JServiceProvider") != null
                || loader.getResource("org/slf4j/impl/StaticMDCBinder.class") != null;
    }

    /** While one thread starts SLF4J, which holds this lock, the others get a stand-in whose entries are then lost. */
    private static void awaitProvider(@Nullable ClassLoader loader) throws ReflectiveOperationException {
        Class<?> factory = Class.forName("org.slf4j.LoggerFactory", true, loader);
        synchronized (factory) {
            factory.getMethod("getILoggerFactory").invoke(null);
        }
    }

    /** A copy of this thread's entries. */
    @SuppressWarnings("unchecked") // That is what the method returns.
    Map<String, String> get() {
        Object entries = call(getter);
        return entries == null ? Map.of() : (Map<String, String>) entries;
    }

    void set(Map<String, String> entries) {
        var unused = call(setter, entries);
    }

    private static @Nullable Object call(Method method, Object... arguments) {
        try {
            return method.invoke(null, arguments);
        } catch (ReflectiveOperationException e) {
            throw failure(e);
        }
    }

    private static DispatcheryException failure(ReflectiveOperationException e) {
        Throwable cause = e.getCause() != null ? e.getCause() : e;
        return new DispatcheryException(
                "SLF4J's MDC failed: " + cause + "; mend its provider, or take mdc out of the setting interceptors",
                cause);
    }
}
