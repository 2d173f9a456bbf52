package io.dispatchery.tests.hosts;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.job.Needs;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.ExecutorLocal;
import io.dispatchery.client.Job;
import io.dispatchery.client.JobOptions;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Gate;
import io.dispatchery.tests.support.Processes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A resource for each executor is made once, and closed once, when its handle or its executor ends. */
class ExecutorLocalTest {
    @TempDir
    Path directory;

    /** It notes its life in a file, and cannot travel. */
    private static final class Pool implements AutoCloseable {
        private final String diary;
        private final String executor = Processes.task().executorId();
        private volatile boolean closed;

        Pool(String diary) throws IOException {
            this.diary = diary;
            note("open");
        }

        @Override
        public void close() throws IOException {
            closed = true;
            note("close");
        }

        private void note(String step) throws IOException {
            Files.writeString(Path.of(diary), step + " " + executor + "\n", CREATE, APPEND);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "process"})
    void eachExecutorMakesOneForAllJobsAndClosesItWithTheHandleOrItsOwnEnd(String backend) throws Exception {
        try (Dispatchery cluster =
                Processes.builder(2).backend(backend).cores(2).start()) {
            ExecutorLocal<Pool> first = pool(cluster, "first");
            ExecutorLocal<Pool> second = pool(cluster, "second");
            ExecutorLocal<Pool> unused = pool(cluster, "unused");
            for (int job = 0; job < 3; job++) {
                assertThat(cluster.range(4, 4)
                                .map(n -> first.get().executor.equals(second.get().executor)
                                        && first.get()
                                                .executor
                                                .equals(Processes.task().executorId()))
                                .needing(Needs.ONE_CORE.asGang())
                                .collect())
                        .containsOnly(true);
            }
            assertThat(diary("first")).containsExactlyInAnyOrder("open 1", "open 2");

            first.close();
            unused.close();
            Await.until(() -> diary("first").size() == 4, "the first pools to close");
            assertThat(diary("second")).hasSize(2);
        }

        assertThat(diary("first")).containsExactlyInAnyOrder("open 1", "open 2", "close 1", "close 2");
        assertThat(diary("second")).containsExactlyInAnyOrder("open 1", "open 2", "close 1", "close 2");
        assertThat(diary("unused")).isEmpty();
    }

    @Test
    void resourceStaysOpenForTheTaskThatUsesItWhileItsHandleIsClosed() throws Exception {
        Gate using = Gate.in(directory, "using");
        Gate proceed = Gate.in(directory, "proceed");
        try (Dispatchery cluster = Dispatchery.builder().cores(2).start()) {
            ExecutorLocal<Pool> pool = pool(cluster, "pool");
            ExecutorLocal<Pool> witness = pool(cluster, "witness");
            cluster.submit(() -> witness.get().closed).get();
            Job<Boolean> job = cluster.submit(() -> {
                Pool held = pool.get();
                using.open();
                proceed.await();
                return held.closed;
            });
            using.await();
            pool.close();
            witness.close();
            Await.until(() -> diary("witness").size() == 2, "a later close");
            proceed.open();

            assertThat(job.get()).isFalse();
            Await.until(() -> diary("pool").equals(List.of("open 1", "close 1")), "the pool to close");
        }
    }

    @Test
    void resourceThatAnotherWasMadeFromOutlivesIt() throws Exception {
        try (Dispatchery cluster = Dispatchery.builder().start()) {
            ExecutorLocal<Pool> pool = pool(cluster, "pool");
            ExecutorLocal<Pool> witness = pool(cluster, "witness");
            ExecutorLocal<Pool> writer = cluster.executorLocal(pool::get, held -> held.note("flush"));
            cluster.submit(() -> writer.get().closed || witness.get().closed).get();
            pool.close();
            witness.close();
            Await.until(() -> diary("witness").size() == 2, "a later close");

            assertThat(cluster.submit(() -> writer.get().closed).get()).isFalse();
        }

        assertThat(diary("pool")).containsExactly("open 1", "flush 1", "close 1");
    }

    @Test
    void removedExecutorClosesItsResource() throws Exception {
        try (Dispatchery cluster = Dispatchery.builder().start()) {
            ExecutorLocal<Pool> pool = pool(cluster, "pool");
            cluster.driver()
                    .removeExecutor(cluster.submit(() -> pool.get().executor).get(), "a test");

            Await.until(() -> diary("pool").equals(List.of("open 1", "close 1")), "the pool to close");
        }
    }

    @Test
    void factoryThatFailsIsTriedAgainAndItsOwnExceptionReachesTheCaller() throws Exception {
        Gate failed = Gate.in(directory, "failed");
        try (Dispatchery cluster = Dispatchery.builder().start()) {
            ExecutorLocal<String> model = cluster.executorLocal(() -> {
                if (failed.open()) {
                    throw new IOException("no model");
                }
                return "model";
            });

            assertThatThrownBy(cluster.submit(model::get, JobOptions.defaults().tries(1))::get)
                    .hasCauseInstanceOf(IOException.class);
            assertThat(cluster.submit(model::get).get()).isEqualTo("model");
            assertThatThrownBy(model::get).hasMessageContaining("only a task can get");
        }
    }

    @Test
    void closerThatHangsDoesNotHoldUpTheClusterOrAnotherResource() throws Exception {
        try (Dispatchery cluster =
                Dispatchery.builder().set("executor.stop.timeout", "200ms").start()) {
            ExecutorLocal<String> stuck = cluster.executorLocal(() -> "", any -> new CompletableFuture<>().get());
            ExecutorLocal<Pool> pool = pool(cluster, "pool");
            cluster.submit(() -> stuck.get() + pool.get().executor).get();
        }

        Await.until(() -> diary("pool").equals(List.of("open 1", "close 1")), "the pool to close");
    }

    private ExecutorLocal<Pool> pool(Dispatchery cluster, String name) {
        String diary = directory.resolve(name).toString();
        return cluster.executorLocal(() -> new Pool(diary));
    }

    private List<String> diary(String name) {
        try {
            Path file = directory.resolve(name);
            return Files.exists(file) ? Files.readAllLines(file) : List.of();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
