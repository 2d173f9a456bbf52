package io.dispatchery.tests.code;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.core.driver.DriverRuntime;
import io.dispatchery.tests.support.Processes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A program that has the client and a logging binding runs in a JVM with no flags, and prints no warning. */
class HostingTest {
    private static final Pattern DEPENDENCY =
            Pattern.compile(".*/((api|core|client|task-\\w+|transport-\\w+|launch|process)/target/[^/]+"
                    + "|(dispatchery-(api|core|client|task|transport|backend-launch|backend-process)|guava|failureaccess|jspecify|kryo"
                    + "|minlog|reflectasm|objenesis|slf4j|lz4|netty)[^/]*\\.jar)");
    private static final String MAIN = """
            package app;
            import io.dispatchery.client.*;
            import java.util.*;

            public class Main {
                record Parity(boolean even) {}
                record Notes(Date date, java.math.BigDecimal price, java.time.OffsetDateTime time, Map<?, ?> map) {}
                static class Scale implements java.io.Serializable {
                    long factor = 2;
                    Set<Long> skipped = new TreeSet<>(Set.of(0L));
                    Notes notes = new Notes(
                            new Date(), java.math.BigDecimal.TEN, java.time.OffsetDateTime.MAX, new LinkedHashMap<>());
                }

                public static void main(String[] arguments) {
                    for (String backend : List.of("local", "process")) {
                        try (Dispatchery cluster = Dispatchery.builder().backend(backend).cores(1).start()) {
                            Scale scale = new Scale();
                            System.out.println(cluster.range(10, 2)
                                    .filter(n -> !scale.skipped.contains(n))
                                    .mapToPair(n -> new Pair<>(new Parity(n % 2 == 0), n * scale.factor))
                                    .reduceByKey(Long::sum)
                                    .collect().stream().map(Pair::value).sorted().toList());
                        }
                    }
                }
            }""";
    private static final String CLOSED = """
            package app;
            import io.dispatchery.client.*;

            public class Closed {
                record Secret(int value) {}
                record Factor(int value, java.util.List<Cell> cells) implements java.io.Serializable {}
                static class Cell implements java.io.Serializable { private int value = 7; }

                public static void main(String[] arguments) throws Exception {
                    try (Dispatchery cluster = Dispatchery.builder().backend("process").cores(1).start()) {
                        Secret secret = new Secret(1);
                        Factor factor = new Factor(6, java.util.List.of(new Cell()));
                        System.out.println(cluster.submit(() -> factor.value() * factor.cells().get(0).value).get());
                        try {
                            cluster.submit(() -> secret.value());
                        } catch (RuntimeException e) {
                            System.out.println(e.getMessage());
                        }
                        cluster.submit(() -> new Secret(2)).get();
                    } catch (java.util.concurrent.ExecutionException e) {
                        System.out.println(e.getCause().getMessage());
                    }
                }
            }""";
    private static final String LAUNCHER = """
            import java.net.*;

            public class Launcher {
                public static void main(String[] entries) throws Exception {
                    URL[] urls = new URL[entries.length];
                    for (int i = 0; i < urls.length; i++) {
                        urls[i] = new java.io.File(entries[i]).toURI().toURL();
                    }
                    ClassLoader loader = new URLClassLoader(urls);
                    Thread.currentThread().setContextClassLoader(loader);
                    loader.loadClass("app.Main").getMethod("main", String[].class).invoke(null, (Object) entries);
                }
            }""";
    private static final List<String> ON_BOTH_BACKENDS = List.of("[40, 50]", "[40, 50]");

    @TempDir
    static Path directory;

    private static List<String> dependencies;
    private static Path open;

    @BeforeAll
    static void compile() throws IOException {
        dependencies = Stream.of(Processes.CLASS_PATH.split(File.pathSeparator))
                .filter(entry -> DEPENDENCY
                        .matcher(entry.replace(File.separatorChar, '/'))
                        .matches())
                .toList();
        open = UserCode.jar(module("opens app;"));
    }

    private static Path module(String directives) throws IOException {
        String descriptor = "module app { requires io.dispatchery.client; " + directives + " }";
        return UserCode.compile(
                directory,
                Map.of("module-info.java", descriptor, "app/Main.java", MAIN, "app/Closed.java", CLOSED),
                "--module-path",
                String.join(File.pathSeparator, dependencies));
    }

    private static String pathWith(Path application) {
        return Stream.concat(Stream.of(application.toString()), dependencies.stream())
                .collect(joining(File.pathSeparator));
    }

    private static List<String> java(String... arguments) throws Exception {
        return Jvm.run(directory, arguments);
    }

    /** Until core is packaged, its libraries are modules of their own that nothing requires. */
    private static List<String> onModulePath(Path application, String main) throws Exception {
        boolean packaged = DriverRuntime.class
                .getResource("DriverRuntime.class")
                .getProtocol()
                .equals("jar");
        return java("-p", pathWith(application), "--add-modules", packaged ? "app" : "ALL-MODULE-PATH", "-m", main);
    }

    @Test
    void worksOnTheClassPath() throws Exception {
        assertThat(java("-cp", pathWith(open), "app.Main")).isEqualTo(ON_BOTH_BACKENDS);
    }

    @Test
    void worksOnTheModulePath() throws Exception {
        assertThat(onModulePath(open, "app/app.Main")).isEqualTo(ON_BOTH_BACKENDS);
    }

    @Test
    void moduleThatIsNotOpenIsToldToOpenItsPackage() throws Exception {
        assertThat(onModulePath(module(""), "app/app.Closed"))
                .satisfiesExactly(
                        lambda -> assertThat(lambda).isEqualTo("42"),
                        sent -> assertThat(sent).contains("app.Closed$Secret", "opens app;"),
                        received -> assertThat(received).contains("app.Closed$Secret", "opens app;"));
    }

    @Test
    void worksWhenTheLibraryItselfIsInAChildLoader() throws Exception {
        Path launcher = UserCode.compile(directory, Map.of("Launcher.java", LAUNCHER), "-g");
        List<String> arguments = new ArrayList<>(List.of("-cp", launcher.toString(), "Launcher", open.toString()));
        arguments.addAll(dependencies);
        assertThat(java(arguments.toArray(String[]::new))).isEqualTo(ON_BOTH_BACKENDS);
    }
}
