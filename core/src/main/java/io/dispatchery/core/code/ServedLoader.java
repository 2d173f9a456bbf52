package io.dispatchery.core.code;

import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** What the driver knows of one class loader. Nothing in it keeps that loader alive. Thread-safe. */
final class ServedLoader {
    final long id;
    final ServedRoots roots;

    /** The answers so far, so that every executor gets the same class files. */
    final Map<String, CodeMessage> classes = new ConcurrentHashMap<>();

    private final WeakReference<ClassLoader> loader;

    /** A resource that the loader finds until it is closed, or null if that cannot be told. */
    private final @Nullable String probe;

    private volatile boolean released;
    private volatile boolean editable;

    ServedLoader(long id, ClassLoader loader, Supplier<Path> scratch) {
        this.id = id;
        this.roots = new ServedRoots(id, scratch);
        this.loader = new WeakReference<>(loader);
        this.probe = loader instanceof URLClassLoader closeable ? probeOf(closeable) : null;
    }

    private static @Nullable String probeOf(URLClassLoader loader) {
        for (URL url : loader.getURLs()) {
            if (!url.getProtocol().equals("file")) {
                // Each look would go over the network.
                return null;
            }
            String name = nameIn(ServedRoots.fileOf(url));
            if (name != null && finds(loader, name)) {
                return name;
            }
        }
        return null;
    }

    private static @Nullable String nameIn(File root) {
        if (root.isDirectory()) {
            return "";
        }
        try (ZipFile jar = new ZipFile(root)) {
            return jar.stream().map(ZipEntry::getName).findFirst().orElse(null);
        } catch (IOException noJar) {
            return null;
        }
    }

    private static boolean finds(URLClassLoader loader, String name) {
        try {
            return loader.findResource(name) != null;
        } catch (RuntimeException stopped) {
            // The loader of a web application throws once it has stopped.
            return false;
        }
    }

    /** Returns null once the loader has been collected. */
    @Nullable
    ClassLoader loader() {
        return loader.get();
    }

    /** Opens the loader's jars now, before a new build can replace them. */
    void holdJars() {
        if (loader() instanceof URLClassLoader withJars) {
            for (URL url : withJars.getURLs()) {
                if (url.getProtocol().equals("file")) {
                    var unused = roots.at(url);
                }
            }
        }
    }

    /** A job uses it, so executors may come to hold it again even if it is closed. */
    void used() {
        released = false;
    }

    /** True once for each time that a closed loader has been {@link #used}. */
    boolean takeClosing() {
        if (released || probe == null || !(loader() instanceof URLClassLoader known) || finds(known, probe)) {
            return false;
        }
        released = true;
        return true;
    }

    /** Whether its classes can change under their names, as those of JShell do. */
    boolean isEditable() {
        return editable;
    }

    void markEditable() {
        editable = true;
    }
}
