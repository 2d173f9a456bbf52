package io.dispatchery.core.jar;

import io.dispatchery.api.DispatcheryException;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds directories of plugin jars to its parent. Each directory has an {@link IsolatedLoader}, and sees no other. The
 * jars stay open for as long as the process runs.
 */
public final class PluginLoader extends ClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final List<IsolatedLoader> directories = new ArrayList<>();
    private final boolean showsLibraries;

    private PluginLoader(List<Path> paths, ClassLoader parent, boolean showsLibraries) {
        super(parent);
        this.showsLibraries = showsLibraries;
        ClassLoader host = parent;
        while (host instanceof PluginLoader) {
            host = host.getParent();
        }
        for (Path path : paths) {
            directories.add(new IsolatedLoader(jarsIn(path), host));
        }
    }

    /** For plugins that a program is written against: it sees all of their classes, after its own. */
    public static ClassLoader withClasses(List<Path> directories, ClassLoader parent) {
        return directories.isEmpty() ? parent : new PluginLoader(directories, parent, true);
    }

    /** For plugins that a program only chooses by name: it sees none of their libraries. */
    public static ClassLoader withProviders(List<Path> directories, ClassLoader parent) {
        return directories.isEmpty() ? parent : new PluginLoader(directories, parent, false);
    }

    /** The jars in a directory, by absolute path. */
    public static List<Path> jarsIn(Path directory) {
        if (!Files.isDirectory(directory)) {
            throw new DispatcheryException("--plugins takes a directory of jars, and " + directory + " is none");
        }
        try (Stream<Path> files = Files.list(directory.toAbsolutePath())) {
            return files.filter(file -> file.toString().endsWith(".jar"))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new DispatcheryException("cannot list the plugins in " + directory + ": " + e, e);
        }
    }

    boolean showsLibraries() {
        return showsLibraries;
    }

    @Nullable
    Class<?> inDirectories(String name) {
        for (IsolatedLoader directory : directories) {
            if (directory.has(name)) {
                return ClassLoaders.find(name, directory);
            }
        }
        return null;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        Class<?> type = inDirectories(name);
        if (type == null) {
            throw new ClassNotFoundException(name);
        }
        return type;
    }

    @Override
    protected @Nullable URL findResource(String name) {
        for (IsolatedLoader directory : directories) {
            URL found = directory.findResource(name);
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    @Override
    protected Enumeration<URL> findResources(String name) throws IOException {
        List<URL> found = new ArrayList<>();
        for (IsolatedLoader directory : directories) {
            found.addAll(Collections.list(directory.findResources(name)));
        }
        return Collections.enumeration(found);
    }
}
