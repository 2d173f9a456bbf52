package io.dispatchery.tests.code;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.tests.support.Processes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;

/** Builds classes that are on no class path of the test's own. */
public final class UserCode {
    private UserCode() {}

    /** Compiles sources, given by file name, into a new directory under the parent. */
    public static Path compile(Path parent, Map<String, String> sources, String... options) throws IOException {
        Path sourceDirectory = Files.createTempDirectory(parent, "sources");
        Path classes = Files.createTempDirectory(parent, "classes");
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", classes.toString()));
        arguments.addAll(options.length > 0 ? List.of(options) : List.of("-cp", Processes.CLASS_PATH));
        for (Map.Entry<String, String> source : sources.entrySet()) {
            arguments.add(
                    write(sourceDirectory, source.getKey(), source.getValue()).toString());
        }
        run("javac", arguments.toArray(String[]::new));
        return classes;
    }

    public static Path write(Path root, String name, String text) throws IOException {
        Path file = root.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    public static Path jar(Path classes, String... manifest) throws IOException {
        Path jar = classes.resolveSibling(classes.getFileName() + ".jar");
        Path lines = Files.write(classes.resolveSibling(classes.getFileName() + ".mf"), List.of(manifest));
        run("jar", "--create", "--file", jar.toString(), "--manifest", lines.toString(), "-C", classes.toString(), ".");
        return jar;
    }

    static URLClassLoader loader(ClassLoader parent, Path... entries) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Path entry : entries) {
            urls.add(entry.toUri().toURL());
        }
        return new URLClassLoader(urls.toArray(URL[]::new), parent);
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    static <T> T create(ClassLoader loader, String className) throws ReflectiveOperationException {
        return (T) loader.loadClass(className).getConstructor().newInstance();
    }

    private static void run(String tool, String... arguments) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        PrintStream printer = new PrintStream(output);
        int status = ToolProvider.findFirst(tool).orElseThrow().run(printer, printer, arguments);
        assertThat(status).as(output::toString).isZero();
    }
}
