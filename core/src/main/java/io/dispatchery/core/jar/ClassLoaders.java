package io.dispatchery.core.jar;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Questions about class loaders. */
public final class ClassLoaders {
    private static final String NAMESPACE = "io.dispatchery.";
    private static final String JOB_CODE = "META-INF/dispatchery/job-code/";

    private ClassLoaders() {}

    public static boolean isOfJdk(@Nullable ClassLoader loader) {
        return loader == null || loader == ClassLoader.getPlatformClassLoader();
    }

    public static boolean isAncestorOrSelf(ClassLoader ancestor, ClassLoader loader) {
        for (ClassLoader level = loader; level != null; level = level.getParent()) {
            if (level == ancestor) {
                return true;
            }
        }
        return false;
    }

    /** Whether the loader gives this very class under its name. */
    public static boolean sees(ClassLoader loader, Class<?> type) {
        try {
            return Class.forName(type.getName(), false, loader) == type;
        } catch (ClassNotFoundException | LinkageError e) {
            return false;
        }
    }

    /** The class of this name if it is one of Dispatchery's, which every loader shares, or else null. */
    public static @Nullable Class<?> ofDispatchery(String name, ClassLoader host) {
        return name.startsWith(NAMESPACE) && !isJobCode(name, host) ? find(name, host) : null;
    }

    /** A module whose classes name those of the user's libraries must be loaded with them, and says so with a resource. */
    private static boolean isJobCode(String name, ClassLoader host) {
        int end = name.indexOf('.', NAMESPACE.length());
        return end > 0 && host.getResource(JOB_CODE + name.substring(0, end)) != null;
    }

    static @Nullable Class<?> find(String name, ClassLoader loader) {
        try {
            return loader.loadClass(name);
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }

    /** The classes in the text of a file under {@code META-INF/services}. */
    public static List<String> namesIn(String providerList) {
        return providerList
                .lines()
                .map(line -> line.replaceFirst("#.*", "").strip())
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /** The name of a class's file among a loader's resources. */
    public static String fileOf(String className) {
        return className.replace('.', '/') + ".class";
    }
}
