package io.dispatchery.core.jar;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds Dispatchery's own classes, which every loader takes from the one that hosts Dispatchery. Thread-safe. */
public final class SharedClasses {
    private static final String NAMESPACE = "io.dispatchery.";
    private static final String JOB_CODE = "META-INF/dispatchery/job-code/";

    private final ClassLoader host;

    /** Says whether a module is job code, by its top package, such as {@code io.dispatchery.beam}. */
    private final Map<String, Boolean> jobCode = new ConcurrentHashMap<>();

    public SharedClasses(ClassLoader host) {
        this.host = host;
    }

    /** Returns the class of this name if it is a shared one, or else null. */
    public @Nullable Class<?> find(String name) {
        return name.startsWith(NAMESPACE) && !isJobCode(name) ? ClassLoaders.find(name, host) : null;
    }

    /** A module whose classes name those of the user's libraries must be loaded with them, and says so with a resource. */
    private boolean isJobCode(String name) {
        int end = name.indexOf('.', NAMESPACE.length());
        if (end < 0) {
            return false;
        }
        String module = name.substring(0, end);
        Boolean known = jobCode.get(module);
        if (known == null) {
            // The host may load classes while it searches, so this must not run under the map's lock.
            known = host.getResource(JOB_CODE + module) != null;
            jobCode.put(module, known);
        }
        return known;
    }
}
