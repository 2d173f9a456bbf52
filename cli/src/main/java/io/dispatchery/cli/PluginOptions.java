package io.dispatchery.cli;

import io.dispatchery.core.jar.PluginLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The option that adds plugins to the built-in ones. */
final class PluginOptions {
    @Option(names = "--plugins", paramLabel = "DIR", description = "A directory of plugin jars. May be repeated.")
    List<Path> given = new ArrayList<>();

    /** The directories, by absolute path. */
    List<Path> directories() {
        given.forEach(PluginLoader::jarsIn);
        return given.stream().map(Path::toAbsolutePath).distinct().toList();
    }

    /** This program's classes and those plugins. */
    ClassLoader loader() {
        return PluginLoader.withClasses(directories(), PluginOptions.class.getClassLoader());
    }
}
