package io.dispatchery.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.task.Task;
import io.dispatchery.tests.code.UserCode;
import io.micrometer.common.KeyValue;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A submitted program and each directory of plugins have their own libraries, on the driver and on executors. */
class OwnLibrariesTest {
    /** Prints what an expression gives on the driver, and then in a task. */
    private static final String APP = """
            import io.dispatchery.api.job.*;
            import io.dispatchery.client.*;
            public class App {
                static Object see() throws Exception { return EXPRESSION; }
                static boolean has(String name) {
                    try { return Class.forName(name) != null; } catch (ClassNotFoundException e) { return false; }
                }
                public static void main(String[] kinds) throws Exception {
                    try (var cluster = Dispatchery.builder().cores(1).start()) {
                        System.out.println(see());
                        System.out.println(cluster.submit(() -> String.valueOf(see())).get());
                        for (String kind : kinds) {
                            JobHandle job = cluster.driver().submit(JobSpec.of(Stage.of(kind, new byte[0], 1)));
                            System.out.println(new String(job.get().results().get(0)));
                        }
                    }
                }
            }""";

    @TempDir
    Path directory;

    /** A class that has the name of one in a library of Dispatchery's. */
    private static Map<String, String> jackson(String version) {
        return Map.of(
                "com/fasterxml/jackson/core/JsonFactory.java",
                "package com.fasterxml.jackson.core; public class JsonFactory {"
                        + " public static String version() { return \"" + version + "\"; } }");
    }

    private Path program(String expression, Map<String, String> library) throws IOException {
        Map<String, String> sources = new HashMap<>(library);
        sources.put("App.java", APP.replace("EXPRESSION", expression));
        return UserCode.compile(directory, sources);
    }

    private Path plugin(String kind) throws IOException {
        Map<String, String> sources = new HashMap<>(jackson("of " + kind));
        sources.put(kind + "/Kind.java", """
                package KIND;
                import io.dispatchery.api.task.Task;
                public class Kind implements Task.Provider {
                    public String name() { return "KIND"; }
                    public Task prepare(byte[] payload, Task.Context context) {
                        boolean same = false;
                        try {
                            same = context.classLoader().loadClass("KIND.Kind") == Kind.class;
                        } catch (ClassNotFoundException e) {}
                        String seen = com.fasterxml.jackson.core.JsonFactory.version() + " " + same;
                        return attempt -> seen.getBytes();
                    }
                }""".replace("KIND", kind));
        Path classes = UserCode.compile(directory, sources);
        UserCode.write(classes, "META-INF/services/" + Task.Provider.class.getName(), kind + ".Kind");
        Path plugins = Files.createDirectory(directory.resolve(kind));
        Files.move(UserCode.jar(classes), plugins.resolve("plugin.jar"));
        return plugins;
    }

    private List<String> submit(String backend, List<?> options, Path classes, String... arguments) throws Exception {
        List<Object> line = new ArrayList<>(List.of("submit", "--backend", backend, "--class", "App"));
        line.addAll(options);
        line.add(UserCode.jar(classes));
        line.addAll(List.of(arguments));
        try (Program submit = Program.start(directory, line.toArray())) {
            List<String> results = submit.results();
            assertThat(submit.messages()).doesNotContain("SLF4J");
            return results;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "process"})
    void programAndEachPluginDirectoryHaveTheirOwnVersion(String backend) throws Exception {
        Path program = program("com.fasterxml.jackson.core.JsonFactory.version()", jackson("of the program"));

        assertThat(submit(backend, List.of("--plugins", plugin("a"), "--plugins", plugin("b")), program, "a", "b"))
                .containsExactly("of the program", "of the program", "of a true", "of b true");
    }

    @Test
    void programSeesOnlyTheLibrariesThatDispatcherysInterfacesName() throws Exception {
        Path program = program("""
                java.util.stream.Stream.of("picocli.CommandLine", "com.fasterxml.jackson.core.JsonFactory",
                        "org.slf4j.Logger", "com.esotericsoftware.kryo.Serializer").map(App::has).toList()""", Map.of());

        assertThat(submit("process", List.of(), program)).hasSize(2).containsOnly("[false, false, true, true]");
    }

    @Test
    void programReadsJsonLinesAndCsvWhateverJacksonItBrings() throws Exception {
        Path events = Files.writeString(directory.resolve("events.jsonl"), "{\"user\":\"ann\"}\n");
        Map<String, String> sources = new HashMap<>(jackson("of the program"));
        sources.put("App.java", """
                import io.dispatchery.format.csv.Csv;
                import io.dispatchery.format.json.JsonLines;
                import java.nio.file.Path;
                public class App {
                    record Event(String user) {}
                    public static void main(String[] paths) throws Exception {
                        try (var cluster = io.dispatchery.client.Dispatchery.builder().cores(1).start()) {
                            cluster.read(JsonLines.source(Path.of(paths[0]), Event.class))
                                    .map(e -> new Event(e.user() + " " + com.fasterxml.jackson.core.JsonFactory.version()))
                                    .write(Csv.sink(Path.of(paths[1]), Event.class));
                            System.out.println(cluster.read(Csv.source(Path.of(paths[1]), Event.class)).collect());
                        }
                    }
                }""");

        assertThat(submit(
                        "process",
                        List.of(),
                        UserCode.compile(directory, sources),
                        events.toString(),
                        directory.resolve("out").toString()))
                .containsExactly("[Event[user=ann of the program]]");
    }

    @Test
    void threadsOfTheCommonPoolSeeTheProgram() throws Exception {
        Path program = program("""
                java.util.concurrent.CompletableFuture.supplyAsync(
                        () -> Thread.currentThread().getContextClassLoader().getResource("App.class") != null,
                        java.util.concurrent.ForkJoinPool.commonPool()::execute).get()""", Map.of());

        assertThat(submit("process", List.of(), program)).containsExactly("true", "true");
    }

    @Test
    void springBootJarIsSentToItsOwnLauncher() throws Exception {
        Path jar = UserCode.jar(program("1", Map.of()), "Main-Class: App", "Spring-Boot-Lib: BOOT-INF/lib/");

        try (Program submit = Program.start(directory, "submit", jar)) {
            assertThat(submit.failure()).contains("Spring Boot", "java -Ddispatchery.set.");
        }
    }

    @Test
    void programsLoggingProviderIsTheOnlyOne() throws Exception {
        Path program =
                program("org.slf4j.LoggerFactory.getILoggerFactory().getClass().getName()", Map.of("Mine.java", """
                public class Mine extends org.slf4j.helpers.NOP_FallbackServiceProvider {
                    static class Loggers extends org.slf4j.helpers.NOPLoggerFactory {}
                    public org.slf4j.ILoggerFactory getLoggerFactory() { return new Loggers(); }
                }"""));
        UserCode.write(program, "META-INF/services/org.slf4j.spi.SLF4JServiceProvider", "Mine");

        assertThat(submit("process", List.of(), program)).containsExactly("Mine$Loggers", "Mine$Loggers");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void metricsReachTheProgramsRegistry(boolean ownMicrometer) throws Exception {
        Path program = UserCode.compile(directory, Map.of("App.java", """
                import io.dispatchery.api.event.Listener;
                import io.dispatchery.console.metrics.MicrometerListener;
                import io.micrometer.core.instrument.*;
                import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
                public class App {
                    public static void main(String[] arguments) throws Exception {
                        MeterRegistry given = new SimpleMeterRegistry();
                        MeterRegistry global = new SimpleMeterRegistry();
                        Metrics.addRegistry(global);
                        try (var cluster = io.dispatchery.client.Dispatchery.builder().set("listeners", "micrometer")
                                .plugin(Listener.named("metrics", new MicrometerListener(given))).start()) {
                            cluster.range(1, 1).count();
                        }
                        System.out.println(MeterRegistry.class.getClassLoader() == App.class.getClassLoader());
                        for (MeterRegistry registry : java.util.List.of(given, global)) {
                            System.out.println(registry.get("dispatchery.jobs").counters().stream().mapToDouble(Counter::count).sum());
                        }
                    }
                }"""));
        if (ownMicrometer) {
            bundle(MeterRegistry.class, program);
            bundle(KeyValue.class, program);
        }

        assertThat(submit("local", List.of(), program)).containsExactly(Boolean.toString(ownMicrometer), "1.0", "1.0");
    }

    private static void bundle(Class<?> member, Path classes) throws Exception {
        Path jar = Path.of(
                member.getProtectionDomain().getCodeSource().getLocation().toURI());
        try (FileSystem library = FileSystems.newFileSystem(jar);
                Stream<Path> entries = Files.walk(library.getPath("io"))) {
            for (Path entry : entries.filter(Files::isRegularFile).toList()) {
                Path target = classes.resolve(entry.toString());
                Files.createDirectories(target.getParent());
                Files.copy(entry, target);
            }
        }
    }
}
