package io.dispatchery.tests.code;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Throwables;
import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.function.SerializableCallable;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs whose classes exist only in a child loader of the driver's. */
class ShippedCodeTest {
    private static final ClassLoader OWN = ShippedCodeTest.class.getClassLoader();
    private static final String JOBS = """
            package app;
            import io.dispatchery.client.function.SerializableCallable;
            import java.util.function.Function;

            public class Jobs implements Function<String, SerializableCallable<Object>> {
                static final ThreadLocal<Object> LOCAL = new ThreadLocal<>();
                record Result(int value, long pid) {}
                public static class Rejected extends Exception {
                    Rejected() { super("not today"); }
                }

                public SerializableCallable<Object> apply(String name) {
                    Thread thread = new Thread("travelled");
                    return switch (name) {
                        case "result" -> () -> new Result(Helper.value() + VERSION, ProcessHandle.current().pid());
                        case "throw" -> () -> { throw new Rejected(); };
                        case "resource" -> () -> new String(Jobs.class.getResourceAsStream("note.txt").readAllBytes());
                        case "registered" -> () -> thread.getName();
                        default -> () -> {
                            LOCAL.set(new Result(0, 0));
                            return new java.util.TreeMap<>(java.util.Map.of(1, new Result(1, 1)));
                        };
                    };
                }
            }
            class Helper { static int value() { return 40; } }""";
    private static final String THREADS = """
            package app;
            import com.esotericsoftware.kryo.*;
            import com.esotericsoftware.kryo.io.*;

            public class Threads extends Serializer<Thread> {
                public void write(Kryo kryo, Output out, Thread thread) { out.writeString(thread.getName()); }
                public Thread read(Kryo kryo, Input in, Class<? extends Thread> type) {
                    return new Thread(in.readString());
                }
            }""";
    private static final String SHOUTING = """
            package app;
            import io.dispatchery.api.bytes.*;
            import io.dispatchery.api.plugin.PluginContext;
            import io.dispatchery.api.serializer.Serializer;

            public class Shouting implements Serializer.Provider {
                public String name() { return "shouting"; }
                public Serializer create(PluginContext context) {
                    Serializer inner = new io.dispatchery.core.serializer.KryoProvider().create(context);
                    return () -> new Serializer.Codec() {
                        public void write(Object value, ByteSink sink) {
                            sink.writeBytes(inner.serialize(value instanceof String text ? text + "!" : value));
                        }
                        public Object read(ByteSource source) { return inner.deserialize(source.readBytes()); }
                        public void close() {}
                    };
                }
            }""";

    @TempDir
    static Path builds;

    private static Path current;

    @BeforeAll
    static void compile() throws IOException {
        Path classes = build(2);
        UserCode.write(classes, "app/note.txt", "from the jar");
        UserCode.write(classes, "META-INF/services/io.dispatchery.api.serializer.Serializer$Provider", "app.Shouting");
        current = UserCode.jar(classes);
    }

    private static Path build(int version) throws IOException {
        String jobs = JOBS.replace("VERSION", Integer.toString(version));
        return UserCode.compile(
                builds, Map.of("app/Jobs.java", jobs, "app/Threads.java", THREADS, "app/Shouting.java", SHOUTING));
    }

    private static Dispatchery.Builder onProcess(ClassLoader loader) {
        return Dispatchery.builder().backend("process").cores(1).classLoader(loader);
    }

    private static Object run(Dispatchery cluster, ClassLoader loader, String job) throws Exception {
        Function<String, SerializableCallable<Object>> jobs = UserCode.create(loader, "app.Jobs");
        return cluster.submit(jobs.apply(job)).get();
    }

    @Test
    void jobResultExceptionResourceAndKryoSerializerComeFromTheChildLoader() throws Exception {
        try (URLClassLoader loader = UserCode.loader(OWN, current);
                Dispatchery cluster = onProcess(loader)
                        .set("kryo.serializers", "java.lang.Thread=app.Threads")
                        .start()) {
            Object result = run(cluster, loader, "result");
            assertThat(result.getClass().getClassLoader()).isSameAs(loader);
            assertThat(result.toString())
                    .startsWith("Result[value=42")
                    .doesNotContain("pid=" + ProcessHandle.current().pid() + "]");
            assertThat(run(cluster, loader, "resource")).isEqualTo("from the jar");
            assertThat(run(cluster, loader, "registered")).isEqualTo("travelled");

            Throwable thrown = Throwables.getRootCause(catchThrowable(() -> run(cluster, loader, "throw")));
            assertThat(thrown)
                    .isInstanceOf(loader.loadClass("app.Jobs$Rejected"))
                    .hasMessage("not today");
            assertThat(thrown.getStackTrace()[0].getClassName()).isEqualTo("app.Jobs");
        }
    }

    @Test
    void usersSerializerIsChosenByNameAndComesFromTheDriver() throws Exception {
        try (URLClassLoader loader = UserCode.loader(OWN, current);
                Dispatchery cluster =
                        onProcess(loader).set("serializer", "shouting").start()) {
            assertThat(run(cluster, loader, "resource")).isEqualTo("from the jar!");
        }
    }

    @Test
    void olderOrPartialBuildOnTheExecutorIsNotUsed() throws Exception {
        Path older = build(1);
        Files.delete(older.resolve("app/Helper.class"));
        try (URLClassLoader loader = UserCode.loader(OWN, current);
                Dispatchery cluster = onProcess(loader)
                        .set("executor.classpath", older.toString())
                        .start()) {
            assertThat(run(cluster, loader, "result").toString()).startsWith("Result[value=42");
        }
    }

    @Test
    void loadersAreCollectedAfterTheirDriversClose() throws Exception {
        assertCollected(10, "local", Dispatchery.builder());
    }

    @Test
    @Tag("large")
    void hundredsOfLoadersAreCollected() throws Exception {
        assertCollected(200, "local", Dispatchery.builder());
    }

    @Test
    void lentThreadsKeepNoLoader() throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        try {
            pool.submit(() -> {}).get();
            assertCollected(3, "result", Dispatchery.builder().plugin(ExecutorBackend.lending(pool)));
        } finally {
            pool.shutdownNow();
        }
    }

    @Test
    void loaderThatServedAProcessIsCollected() throws Exception {
        assertCollected(1, "local", Dispatchery.builder().backend("process"));
    }

    private static void assertCollected(int rounds, String job, Dispatchery.Builder builder) throws Exception {
        List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            loaders.add(runInFreshLoader(job, builder.cores(1)));
        }
        builder.classLoader(OWN);
        for (int collections = 0; collections < 50 && !loaders.isEmpty(); collections++) {
            System.gc();
            loaders.removeIf(loader -> loader.refersTo(null));
        }
        assertThat(loaders).isEmpty();
    }

    private static WeakReference<ClassLoader> runInFreshLoader(String job, Dispatchery.Builder builder)
            throws Exception {
        try (URLClassLoader loader = UserCode.loader(OWN, current);
                Dispatchery cluster = builder.classLoader(loader).start()) {
            assertThat(run(cluster, loader, job).toString()).contains("Result");
            return new WeakReference<>(loader);
        }
    }
}
