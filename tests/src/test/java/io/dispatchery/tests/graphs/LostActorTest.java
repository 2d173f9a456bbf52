package io.dispatchery.tests.graphs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Actor;
import io.dispatchery.client.Completions;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.JobOptions;
import io.dispatchery.client.Ref;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Gate;
import io.dispatchery.tests.support.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of an actor when executors die, drain or fall idle. */
@SuppressWarnings("FutureReturnValueIgnored") // A call runs whether or not its ref is kept.
class LostActorTest {
    @TempDir
    Path directory;

    /** A count that outlives its object only if that is closed. */
    static final class Saved implements AutoCloseable {
        private final Path file;
        private int count;

        Saved(String path) throws IOException {
            file = Path.of(path);
            count = Files.exists(file) ? Integer.parseInt(Files.readString(file)) : 0;
        }

        @Override
        public void close() throws IOException {
            Files.writeString(file, String.valueOf(count));
        }
    }

    private static String executorOf(Actor<?> actor) throws Exception {
        return actor.call(state -> TaskContext.current().orElseThrow().executorId())
                .get();
    }

    private static List<String> executorsOf(Dispatchery cluster) {
        return cluster.driver().cluster().executors().stream()
                .map(ExecutorInfo::id)
                .toList();
    }

    @Test
    void resultAtTheLimitArrivesAndALargerOneFailsItsCallAlone() throws Exception {
        try (Dispatchery cluster = Processes.builder(1).start();
                Actor<Object> actor = cluster.actor(Object::new)) {
            for (int mebibytes : List.of(20, 35, 40)) {
                try (Ref<byte[]> value = cluster.compute(() -> new byte[mebibytes << 20])) {
                    assertThat(value.get().length).isEqualTo(mebibytes << 20);
                }
                assertThat(actor.call(state -> new byte[mebibytes << 20]).get().length)
                        .isEqualTo(mebibytes << 20);
            }

            assertThatThrownBy(actor.call(state -> new byte[42 << 20])::get).hasMessageContaining("executor.memory");
            assertThat(executorOf(actor)).isEqualTo("1");
        }
    }

    @Test
    void deathFailsTheRunningCallAndRestartsDecideAboutTheOthers() throws Exception {
        Gate crash = Gate.in(directory, "crash");
        try (Dispatchery cluster = Dispatchery.builder()
                        .backend("process")
                        .executors(1)
                        .cores(1)
                        .start();
                Actor<AtomicInteger> mortal = cluster.actor(AtomicInteger::new);
                Actor<AtomicInteger> restarted = cluster.actor(AtomicInteger::new, JobOptions.defaults(), 1)) {
            assertThat(mortal.call(AtomicInteger::incrementAndGet).get()).isEqualTo(1);
            assertThat(restarted.call(count -> count.addAndGet(10)).get()).isEqualTo(10);
            Ref<Integer> stuck = mortal.call(count -> {
                Thread.sleep(Long.MAX_VALUE);
                return 0;
            });
            Ref<Integer> pending = mortal.call(AtomicInteger::incrementAndGet);
            Ref<Integer> fatal = restarted.call(count -> {
                crash.await();
                Runtime.getRuntime().halt(42);
                return 0;
            });
            Ref<Integer> next = restarted.call(AtomicInteger::incrementAndGet);
            crash.open();

            assertThatThrownBy(fatal::get).hasMessageContainingAll("may have started", "executor 1 left", "42");
            assertThatThrownBy(stuck::get).hasMessageContainingAll("may have started", "42");
            assertThatThrownBy(pending::get).hasMessageContainingAll("no restarts left", "42");
            assertThatThrownBy(mortal.call(AtomicInteger::get)::get).hasMessageContaining("42");
            assertThat(next.get()).isEqualTo(1);

            cluster.driver().removeExecutor(executorOf(restarted), "the test takes it");
            assertThatThrownBy(restarted.call(AtomicInteger::get)::get).hasMessageContaining("the test takes it");
        }
    }

    @Test
    void drainLetsTheRunningCallFinishAndClosesTheObjectBeforeItsRestart() throws Exception {
        Gate started = Gate.in(directory, "started");
        Gate finish = Gate.in(directory, "finish");
        try (Dispatchery cluster = Dispatchery.builder().executors(2).cores(1).start()) {
            String path = directory.resolve("count").toString();
            cluster.awaitExecutors(2, Await.PATIENCE);
            Actor<Saved> moved = cluster.actor(() -> new Saved(path), JobOptions.defaults(), 1);
            String drained = executorOf(moved);
            String other = executorsOf(cluster).stream()
                    .filter(id -> !id.equals(drained))
                    .findFirst()
                    .orElseThrow();
            Actor<Object> ended = cluster.actor(Object::new, pinnedTo(drained));
            Actor<Object> staying = cluster.actor(Object::new, pinnedTo(other));
            assertThat(executorOf(ended)).isEqualTo(drained);
            // Both executors have actors, so the one with fewer attempts goes.
            for (Actor<Object> busy : List.of(staying, cluster.actor(Object::new, pinnedTo(other)))) {
                executorOf(busy);
                busy.call(object -> {
                    finish.await();
                    return 0;
                });
            }
            Ref<Integer> running = moved.call(saved -> {
                started.open();
                finish.await();
                return ++saved.count;
            });
            Ref<Integer> next = moved.call(saved -> ++saved.count);
            started.await();

            cluster.resize(1);
            assertThatThrownBy(() -> executorOf(ended)).hasMessageContaining("drained: the cluster was made smaller");
            finish.open();

            assertThat(running.get()).isEqualTo(1);
            assertThat(next.get()).isEqualTo(2);
            assertThat(executorOf(moved)).isEqualTo(other);
            assertThat(executorOf(staying)).isEqualTo(other);
        }
    }

    private static JobOptions pinnedTo(String executorId) {
        return JobOptions.defaults().label(Needs.EXECUTOR_LABEL, executorId);
    }

    @Test
    void executorWithAnActorIsNotReleasedUntilThatIsClosed() throws Exception {
        try (Dispatchery cluster = Dispatchery.builder()
                .executors(3)
                .cores(1)
                .set("executor.idle.timeout", "100ms")
                .start()) {
            try (Actor<AtomicInteger> actor = cluster.actor(AtomicInteger::new)) {
                List<String> home = List.of(executorOf(actor));
                cluster.driver().resize(0, 2);
                Await.until(() -> executorsOf(cluster).equals(home), "the others to go");
                assertThat(actor.call(AtomicInteger::incrementAndGet).get()).isEqualTo(1);
            }
            Await.until(() -> executorsOf(cluster).isEmpty(), "the last one to go");
        }
    }

    @Test
    void argumentThatAnActorHasSeenNeverChanges() throws Exception {
        try (Dispatchery cluster = Dispatchery.builder().executors(2).cores(1).start()) {
            Actor<AtomicInteger> actor = cluster.actor(AtomicInteger::new);
            Ref<long[]> random =
                    cluster.compute(() -> new Random().longs(10_000).toArray());
            Completions.of(List.of(actor.call(random, (count, numbers) -> count.incrementAndGet())))
                    .take();
            executorsOf(cluster).forEach(id -> cluster.driver().removeExecutor(id, "the test takes it"));

            assertThatThrownBy(random::get).hasMessageContaining("came out different");
        }
    }
}
