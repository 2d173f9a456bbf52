package io.dispatchery.tests.life;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.JobOptions;
import io.dispatchery.client.function.SerializableCallable;
import io.dispatchery.tests.code.UserCode;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Processes;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an executor gets to do when it is asked to stop. Its code here is of a kind that only the driver has. */
class OrderlyStopTest {
    private static final String CLOSER = """
            import io.dispatchery.api.rpc.*;
            import io.dispatchery.api.task.TaskContext;
            import io.dispatchery.client.function.SerializableCallable;
            import java.io.File;
            import java.time.Duration;

            public class Closer implements RpcEndpoint.Provider {
                public String name() { return "closer"; }
                public RpcEndpoint.Side side() { return RpcEndpoint.Side.EXECUTOR; }
                public RpcEndpoint<?> create(RpcEndpoint.Context context) {
                    return new RpcEndpoint<String>() {
                        String directory;
                        public MessageCodec<String> codec() { return MessageCodec.text(); }
                        public void receiveAndReply(String path, RpcCall<String> call) { directory = path; call.reply(""); }
                        public void onStop() {
                            if (new File(directory, "hang").exists()) {
                                new java.util.concurrent.Semaphore(0).acquireUninterruptibly();
                            }
                            FirstUsedInOnStop.mark(directory);
                        }
                    };
                }

                static class FirstUsedInOnStop {
                    static void mark(String directory) { new File(directory, "stopped").mkdir(); }
                }

                static class FirstUsedInHook {
                    static void mark(String directory) { new File(directory, "hooked").mkdir(); }
                }

                public static SerializableCallable<Long> task(String directory, boolean withHook) {
                    return () -> {
                        TaskContext.current().orElseThrow().executor().endpoint("closer", MessageCodec.text())
                                .ask(directory, Duration.ofMinutes(1)).get();
                        if (withHook) {
                            File temporary = new File(directory, "temporary");
                            temporary.createNewFile();
                            temporary.deleteOnExit();
                            Runtime.getRuntime().addShutdownHook(new Thread(() -> FirstUsedInHook.mark(directory)));
                        }
                        return ProcessHandle.current().pid();
                    };
                }
            }
            """;

    private static URLClassLoader loader;

    @TempDir
    Path marks;

    @BeforeAll
    static void compile(@TempDir Path directory) throws IOException {
        Path classes = UserCode.compile(directory, Map.of("Closer.java", CLOSER));
        UserCode.write(classes, "META-INF/services/io.dispatchery.api.rpc.RpcEndpoint$Provider", "Closer");
        loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, OrderlyStopTest.class.getClassLoader());
    }

    @AfterAll
    static void closeLoader() throws IOException {
        loader.close();
    }

    private static Dispatchery.Builder withCloser() {
        return Processes.builder(1)
                .classLoader(loader)
                .set("endpoints", "closer")
                .set("executor.stop.timeout", "30s");
    }

    @SuppressWarnings("unchecked")
    private long prepare(Dispatchery cluster, boolean withHook) throws Exception {
        Object task = loader.loadClass("Closer")
                .getMethod("task", String.class, boolean.class)
                .invoke(null, marks.toString(), withHook);
        return cluster.submit(
                        (SerializableCallable<Long>) task, JobOptions.defaults().classLoader(loader))
                .get();
    }

    private List<String> marks() {
        return List.of(marks.toFile().list());
    }

    @Test
    void closeLetsOnStopAndHooksRun() throws Exception {
        long pid;
        try (Dispatchery cluster = withCloser().start()) {
            pid = prepare(cluster, true);
        }
        assertThat(marks()).containsExactlyInAnyOrder("stopped", "hooked");
        assertThat(ProcessHandle.of(pid)).isEmpty();
    }

    @Test
    void closeOfALocalClusterLetsOnStopRun() throws Exception {
        try (Dispatchery cluster = withCloser().backend("local").start()) {
            prepare(cluster, false);
        }
        assertThat(marks()).containsExactly("stopped");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void idleExecutorRunsThemWhenItIsReleased(boolean closeMeanwhile) throws Exception {
        try (Dispatchery cluster = withCloser()
                .executors(0)
                .set("executors.max", "1")
                .set("executor.idle.timeout", "200ms")
                .start()) {
            long pid = prepare(cluster, true);
            Await.until(() -> cluster.driver().cluster().executors().isEmpty(), "the release");
            Await.until(() -> closeMeanwhile || ProcessHandle.of(pid).isEmpty(), "the end of the process");
        }
        assertThat(marks()).containsExactlyInAnyOrder("stopped", "hooked");
    }

    @Test
    void onStopThatHangsLeavesNoProcess() throws Exception {
        Files.createFile(marks.resolve("hang"));
        long pid;
        try (Dispatchery cluster =
                withCloser().set("executor.stop.timeout", "200ms").start()) {
            pid = prepare(cluster, false);
        }
        assertThat(ProcessHandle.of(pid)).isEmpty();
    }

    @Test
    void hookThatHangsLeavesNoProcess() throws Exception {
        List<Long> pids;
        try (Dispatchery cluster =
                Processes.builder(1).set("executor.stop.timeout", "200ms").start()) {
            pids = cluster.submit(() -> {
                        Runtime.getRuntime().addShutdownHook(new Thread(new Semaphore(0)::acquireUninterruptibly));
                        return List.of(
                                ProcessHandle.current().pid(),
                                new ProcessBuilder("sleep", "600").start().pid());
                    })
                    .get();
        }
        assertThat(ProcessHandle.of(pids.get(0))).isEmpty();
        assertThat(ProcessHandle.of(pids.get(1)).flatMap(child -> child.info().command()))
                .isEmpty();
    }
}
