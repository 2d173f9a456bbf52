package io.dispatchery.cli;

import io.dispatchery.core.jar.PluginLoader;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(name = "classpath", description = "Print the class path that a program needs to compile and run.")
final class ClasspathCommand extends ListCommand {
    @Override
    void print(ResultStream results) {
        Stream<Path> own = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).toAbsolutePath())
                .sorted();
        results.line(Stream.concat(
                        own,
                        plugins.directories().stream().map(PluginLoader::jarsIn).flatMap(List::stream))
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator)));
    }
}
