package io.dispatchery.cli;

import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.backend.launch.NodeSettings;
import io.dispatchery.core.jar.PluginLoader;
import io.dispatchery.core.plugin.PluginType;
import io.dispatchery.core.plugin.Plugins;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The backends in {@code lib/backends/NAME/}. Their client libraries are large, so they stay off the class path, and a
 * run loads one only if its settings name it.
 */
final class OptionalBackends {
    private OptionalBackends() {}

    static ClassLoader all(ClassLoader parent) {
        return PluginLoader.withProviders(directories(), parent);
    }

    /** A backend's settings count too, so that one file of settings serves several backends. */
    static ClassLoader neededBy(Map<String, String> settings, ClassLoader parent) {
        String backend = Settings.of(settings).get(StandardSettings.BACKEND);
        List<Path> needed = new ArrayList<>();
        boolean found = !settings.containsKey(StandardSettings.BACKEND.key());
        for (Path directory : directories()) {
            String name = directory.getFileName().toString();
            boolean named = name.equals(backend);
            found |= named;
            for (String key : settings.keySet()) {
                named |= key.startsWith(name + ".")
                        || key.startsWith("node.")
                        || key.equals(NodeSettings.MEMORY_OVERHEAD.key());
            }
            if (named) {
                needed.add(directory);
            }
        }
        // The error for an unknown name lists the backends that there are.
        return found || provides(parent, backend) ? PluginLoader.withProviders(needed, parent) : all(parent);
    }

    private static boolean provides(ClassLoader loader, String backend) {
        for (Plugins.Found found :
                Plugins.discover(loader, List.of(), List.of(PluginType.BACKEND)).all()) {
            if (found.plugin().name().equals(backend)) {
                return true;
            }
        }
        return false;
    }

    private static List<Path> directories() {
        String ownJar = OptionalBackends.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString();
        File[] children =
                Path.of(URI.create(ownJar)).resolveSibling("backends").toFile().listFiles();
        List<Path> directories = new ArrayList<>();
        for (File child : children == null ? new File[0] : children) {
            if (child.isDirectory()) {
                directories.add(child.toPath());
            }
        }
        return directories;
    }
}
