package io.dispatchery.task.shuffle.equality;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.task.shuffle.bytecode.ClassFiles;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EqualsAnalysisTest {
    private static final int CLASSES = 1000;
    private static final int INSTANCES = 48;

    @TempDir
    Path directory;

    @Test
    void objectsThatAreEqualAreEqualInEveryPartThatIsFound() throws Exception {
        int parts = 0;
        try (URLClassLoader loader = compileRandomClasses()) {
            for (int seed = 0; seed < CLASSES; seed++) {
                Class<?> type = loader.loadClass("Key" + seed);
                for (Part part : EqualsAnalysis.of(type, new ClassFiles()).parts()) {
                    parts++;
                    assertThat(isEqualInEqualObjects(part, type))
                            .as("%s of%n%s", part, new RandomEquals(seed).source(type.getName()))
                            .isTrue();
                }
            }
        }
        assertThat(parts).isGreaterThan(CLASSES / 2);
    }

    @Test
    void methodThatNamesAMissingClassDoesNotStopTheAnalysis() throws Exception {
        Path source = Files.writeString(directory.resolve("Key.java"), """
                class Missing {}
                class Key {
                    int id;
                    private void unused(Missing missing) {}
                    public boolean equals(Object other) { return other instanceof Key key && key.id == id; }
                }""");
        try (URLClassLoader loader = compile(List.of(source.toString()))) {
            Files.delete(directory.resolve("Missing.class"));

            assertThat(EqualsAnalysis.of(loader.loadClass("Key"), new ClassFiles()))
                    .isEqualTo(Comparison.UNKNOWN);
        }
    }

    private static boolean isEqualInEqualObjects(Part part, Class<?> type) throws ReflectiveOperationException {
        List<Object> objects = new ArrayList<>();
        for (int i = 0; i < 2 * INSTANCES; i++) {
            objects.add(type.getConstructor(int.class).newInstance(i % INSTANCES));
        }
        return objects.stream()
                .allMatch(first -> objects.stream()
                        .filter(first::equals)
                        .allMatch(second -> Objects.equals(part.of(first), part.of(second))));
    }

    private URLClassLoader compileRandomClasses() throws Exception {
        List<String> sources = new ArrayList<>();
        for (int seed = 0; seed < CLASSES; seed++) {
            Path file = directory.resolve("Key" + seed + ".java");
            sources.add(Files.writeString(file, new RandomEquals(seed).source("Key" + seed))
                    .toString());
        }
        return compile(sources);
    }

    private URLClassLoader compile(List<String> sources) throws Exception {
        List<String> arguments = new ArrayList<>(List.of("-proc:none"));
        arguments.addAll(sources);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
        return new URLClassLoader(new URL[] {directory.toUri().toURL()});
    }
}
