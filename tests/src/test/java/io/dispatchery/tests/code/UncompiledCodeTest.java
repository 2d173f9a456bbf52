package io.dispatchery.tests.code;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.tests.support.Processes;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Programs whose classes exist only in the driver's memory. */
class UncompiledCodeTest {
    @TempDir
    Path directory;

    @Test
    void sourceFileRunsAndGetsTheBuildersJars() throws Exception {
        Path library = UserCode.jar(UserCode.compile(directory, Map.of("Library.java", "public class Library {}")));
        Path source = UserCode.write(directory, "App.java", """
                import io.dispatchery.client.*;
                public class App {
                    record Point(long x) {}
                    public static void main(String[] jars) throws Exception {
                        try (Dispatchery cluster = Dispatchery.builder().backend("process").cores(1).start()) {
                            System.out.println(cluster.parallelize(java.util.List.of(new Point(1))).collect());
                            System.out.println(cluster.range(2, 1).map(Point::new).distinct().count());
                            try {
                                cluster.range(2, 1).map(n -> 1 / n).count();
                            } catch (RuntimeException e) {
                                System.out.println(e.getMessage().replaceFirst(".*; ", ""));
                            }
                        }
                        try (Dispatchery cluster = Dispatchery.builder().backend("process").cores(1)
                                .jars(java.nio.file.Path.of(jars[0])).start()) {
                            System.out.println(cluster.submit(
                                    () -> Thread.currentThread().getContextClassLoader().loadClass("Library").getName()).get());
                        }
                    }
                }""");

        assertThat(Jvm.run(
                        directory,
                        Processes.QUICK_START,
                        "-cp",
                        Processes.CLASS_PATH,
                        source.toString(),
                        library.toString()))
                .containsExactly(
                        "[Point[x=1]]", "2", "in map at App.java:9, on record 1 of partition 0 of range", "Library");
    }

    @Test
    void jShellRunsEditedMethodsAndRefusesItsVariables() throws Exception {
        Path script = UserCode.write(directory, "script.jsh", """
                var cluster = io.dispatchery.client.Dispatchery.builder().backend("process").cores(1).start();
                long f(long n) { return n + 1; }
                var numbers = cluster.range(2, 1).map(n -> f(n));
                System.out.println(numbers.collect());
                long f(long n) { return n + 100; }
                System.out.println(numbers.collect());
                record Point(long x) {}
                var points = numbers.map(Point::new).cache();
                System.out.println(points.collect());
                long factor = cluster.range(10, 1).filter(n -> n >= 0).count();
                try { numbers.map(n -> n * factor).collect(); } catch (RuntimeException e) { System.out.println(e.getMessage()); }
                { var copy = factor; System.out.println(points.map(point -> point.x() * copy).collect()); }
                long inverses() { return numbers.map(n -> 1 / (n - 100)).count(); }
                try { inverses(); } catch (RuntimeException e) { System.out.println(e.getMessage()); }
                try { numbers.foreach(n -> java.util.List.of().get(0)); } catch (RuntimeException e) { System.out.println(e.getMessage()); }
                cluster.close();
                /exit
                """);
        List<String> arguments = List.of(
                "-J-Djava.util.prefs.userRoot=" + directory,
                "-J" + Processes.QUICK_START,
                "--execution",
                "jdi:hostname(127.0.0.1)",
                "-s",
                "--no-startup",
                "--class-path",
                Stream.of(Processes.CLASS_PATH.split(File.pathSeparator))
                        .filter(entry -> new File(entry).exists())
                        .collect(joining(File.pathSeparator)),
                script.toString());

        try (Jvm shell = Jvm.start(directory, Map.of(), "jshell", arguments)) {
            assertThat(shell.lines())
                    .filteredOn(line -> line.startsWith("[") || line.contains("JShell"))
                    .satisfiesExactly(
                            first -> assertThat(first).isEqualTo("[1, 2]"),
                            edited -> assertThat(edited).isEqualTo("[100, 101]"),
                            cached -> assertThat(cached).isEqualTo("[Point[x=100], Point[x=101]]"),
                            refusal -> assertThat(refusal).contains("JShell variable factor", "var copy = factor"),
                            copied -> assertThat(copied).isEqualTo("[1000, 1010]"),
                            inMethod ->
                                    assertThat(inMethod).contains("; in map in JShell's method inverses, on record 1"),
                            atPrompt -> assertThat(atPrompt).contains("; in foreach in JShell, on record 1"));
        }
    }
}
