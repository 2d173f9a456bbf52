package io.dispatchery.core.mdc;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The class {@code org.slf4j.MDC} as a job sees it, which may be another copy than Dispatchery's. Reading it does not start
 * SLF4J, which takes a provider such as Logback long, and prints a notice if there is none.
 */
final class Mdc {
    /** The members of each copy. They are in a JDK's type, so that a host's SLF4J does not keep Dispatchery's loader alive. */
    private static final ClassValue<@Nullable Object[]> MEMBERS = new ClassValue<>() {
        @Override
        protected @Nullable Object[] computeValue(Class<?> mdc) {
            try {
                if (!hasProvider(mdc.getClassLoader())) {
                    return new Object[0];
                }
                Class<?> factory = Class.forName("org.slf4j.LoggerFactory", false, mdc.getClassLoader());
                return new @Nullable Object[] {
                    mdc.getMethod("getCopyOfContextMap"),
                    mdc.getMethod("setContextMap", Map.class),
                    factory.getMethod("getILoggerFactory"),
                    stateOf(factory)
                };
            } catch (ReflectiveOperationException e) {
                throw failure(e);
            }
        }
    };

    // Two values of the field LoggerFactory.INITIALIZATION_STATE, in SLF4J 1.7 and 2.
    private static final int UNSTARTED = 0;
    private static final int STARTED = 3;

    private final Method getter;
    private final Method setter;
    private final Method starter;
    private final @Nullable Field state;

    private Mdc(@Nullable Object[] members) {
        this.getter = (Method) requireNonNull(members[0]);
        this.setter = (Method) requireNonNull(members[1]);
        this.starter = (Method) requireNonNull(members[2]);
        this.state = (Field) members[3];
    }

    /** Returns null if the loader has no SLF4J, or one with no provider. */
    static @Nullable Mdc of(@Nullable ClassLoader loader) {
        try {
            @Nullable Object[] members = MEMBERS.get(Class.forName("org.slf4j.MDC", false, loader));
            return members.length == 0 ? null : new Mdc(members);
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

    /** Returns null if the factory's state cannot be read, as on the module path. Reading the MDC then starts SLF4J after all. */
    private static @Nullable Field stateOf(Class<?> factory) {
        try {
            Field state = factory.getDeclaredField("INITIALIZATION_STATE");
            return state.trySetAccessible() ? state : null;
        } catch (NoSuchFieldException e) {
            return null;
        }
    }

    /** A copy of this thread's entries. */
    @SuppressWarnings("unchecked") // That is what the method returns.
    Map<String, String> get() {
        try {
            if (state != null && state.getInt(null) == UNSTARTED) {
                return Map.of();
            }
            awaitStart();
            Object entries = getter.invoke(null);
            return entries == null ? Map.of() : (Map<String, String>) entries;
        } catch (ReflectiveOperationException e) {
            throw failure(e);
        }
    }

    /** Gives this thread these entries, and returns those that it had. */
    Map<String, String> replace(Map<String, String> entries) {
        Map<String, String> before = get();
        try {
            if (!entries.isEmpty() || !before.isEmpty()) {
                awaitStart();
                setter.invoke(null, entries);
            }
            return before;
        } catch (ReflectiveOperationException e) {
            throw failure(e);
        }
    }

    /** While one thread starts SLF4J, which holds this lock, the others get a stand-in whose entries are then lost. */
    private void awaitStart() throws ReflectiveOperationException {
        if (state == null || state.getInt(null) != STARTED) {
            synchronized (starter.getDeclaringClass()) {
                starter.invoke(null);
            }
        }
    }

    private static DispatcheryException failure(ReflectiveOperationException e) {
        Throwable cause = e.getCause() != null ? e.getCause() : e;
        return new DispatcheryException(
                "SLF4J's MDC failed: " + cause + "; mend its provider, or take mdc out of the setting interceptors",
                cause);
    }
}
