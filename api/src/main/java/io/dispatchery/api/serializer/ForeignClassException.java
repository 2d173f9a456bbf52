package io.dispatchery.api.serializer;

import io.dispatchery.api.DispatcheryException;
import org.jspecify.annotations.Nullable;

/**
 * A value holds an object of a class that the serializer's class loader does not give under that name, so a reader would
 * find another class, or none. Whoever chose the loader may try again with {@link #classLoader}.
 */
public final class ForeignClassException extends DispatcheryException {
    private static final long serialVersionUID = 1;

    private final transient @Nullable ClassLoader classLoader;

    public ForeignClassException(Class<?> type) {
        super(type.getName() + " cannot be serialized: it comes from " + type.getClassLoader()
                + ", and the job's class loader gives another class of that name, or none. All classes of a job must be"
                + " visible from one loader; name it with JobOptions.classLoader");
        this.classLoader = type.getClassLoader();
    }

    /** The loader that defined the class. It is null in a copy of this exception. */
    public @Nullable ClassLoader classLoader() {
        return classLoader;
    }
}
