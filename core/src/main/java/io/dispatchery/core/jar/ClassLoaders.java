package io.dispatchery.core.jar;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Questions about class loaders. */
public final class ClassLoaders {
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
