package io.dispatchery.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.event.Event.AttemptEnded;
import io.dispatchery.api.event.Event.AttemptLaunched;
import io.dispatchery.api.event.Event.EventsLost;
import io.dispatchery.api.event.Event.ExecutorRemoved;
import io.dispatchery.api.event.Event.JobEnded;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.Accumulator;
import io.dispatchery.client.Broadcast;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.JobOptions;
import io.dispatchery.core.plugin.PluginType;
import io.dispatchery.core.plugin.Plugins;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Heard;
import io.dispatchery.tests.support.Kind;
import io.dispatchery.tests.support.Processes;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The library in someone else's JVM: closing, several drivers, and plugins and listeners that misbehave. */
class GoodGuestTest {
    private static Set<Thread> ourThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("dispatchery-"))
                .collect(Collectors.toSet());
    }

    private static Job<Object> endless(Dispatchery cluster) {
        return cluster.submit(() -> new CompletableFuture<>().get());
    }

    @Test
    void lentExecutorThatRunsWorkOnTheCallerIsRefused() {
        try (Dispatchery cluster = Dispatchery.builder()
                .plugin(ExecutorBackend.lending(Runnable::run))
                .start()) {
            assertThatThrownBy(cluster.submit(() -> 1)::get).hasMessageContaining("runs work on the calling thread");
        }
    }

    @Test
    void closingLeavesNoThreadProcessPortOrFile(@TempDir Path scratch) throws Exception {
        Set<Thread> before = ourThreads();
        ProcessHandle executor;
        URI url;
        try (Dispatchery cluster = Processes.builder(1)
                .set("scratch.dir", scratch.toString())
                .set("memory.managed", "64k")
                .start()) {
            assertThat(cluster.range(100_000, 4).repartition(4).cache().count()).isEqualTo(100_000);
            assertThat(endless(cluster).isDone()).isFalse();
            executor = Processes.of(cluster, "1");
            url = cluster.driver().rpc().address().orElseThrow();
        }

        assertThat(executor.isAlive()).isFalse();
        assertThat(scratch).isEmptyDirectory();
        assertThat(url.getHost()).isEqualTo("127.0.0.1");
        assertThatThrownBy(() -> new Socket(url.getHost(), url.getPort()).close())
                .isInstanceOf(IOException.class);
        Await.until(() -> before.containsAll(ourThreads()), "the threads' ends");
    }

    @Test
    void closingOneDriverOrFailingToStartAnotherLeavesTheThirdUnharmed() throws Exception {
        Set<Thread> before = ourThreads();
        try (Dispatchery survivor = Dispatchery.builder().start();
                ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Broadcast<String> word = survivor.broadcast("kept");
            try (Dispatchery other =
                    Dispatchery.builder().plugin(new Prefixing()).start()) {
                Broadcast<String> otherWord = other.broadcast("other");
                assertThat(other.range(4, 2)
                                .repartition(2)
                                .map(i -> otherWord.value())
                                .collect())
                        .containsOnly("other");
            }
            assertThatThrownBy(() -> Processes.builder(1)
                            .set("port", Integer.toString(taken.getLocalPort()))
                            .start())
                    .isInstanceOf(DispatcheryException.class)
                    .hasMessageContaining("port " + taken.getLocalPort());

            assertThat(survivor.range(4, 2)
                            .repartition(2)
                            .map(i -> word.value())
                            .collect())
                    .containsOnly("kept");
        }
        Await.until(() -> before.containsAll(ourThreads()), "the threads' ends");
    }

    /** Encodes as the built-in serializer does, behind one byte that would confuse it. */
    private static final class Prefixing implements Serializer.Provider {
        @Override
        public String name() {
            return "prefixing";
        }

        @Override
        public Serializer create(PluginContext context) {
            Serializer inner = Plugins.discover(context.classLoader(), List.of())
                    .get(PluginType.SERIALIZER, "kryo")
                    .create(context);
            return () -> new Serializer.Codec() {
                private final Serializer.Codec codec = inner.codec();

                @Override
                public void write(Object value, ByteSink sink) {
                    sink.write(0xFF);
                    codec.write(value, sink);
                }

                @Override
                public Object read(ByteSource source) {
                    assertThat(source.readByte()).isEqualTo(0xFF);
                    return codec.read(source);
                }

                @Override
                public void close() {
                    codec.close();
                }
            };
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"listener", "callback", "task", "two threads"})
    void closeIsSafeFrom(String caller) throws Exception {
        CompletableFuture<Dispatchery> toClose = new CompletableFuture<>();
        CountDownLatch returned = new CountDownLatch(caller.equals("two threads") ? 2 : 1);
        Runnable close = () -> {
            toClose.join().close();
            returned.countDown();
        };
        Kind closing = new Kind("closing", context -> {
            close.run();
            return Kind.NOTHING;
        });
        Listener listener = event -> {
            if (caller.equals("listener") && event instanceof AttemptLaunched) {
                close.run();
            }
        };
        try (Dispatchery cluster = Dispatchery.builder()
                .cores(2)
                .plugin(closing)
                .plugin(Listener.named("closing", listener))
                .start()) {
            Job<Object> running = endless(cluster);
            toClose.complete(cluster);
            switch (caller) {
                case "callback" ->
                    cluster.submit(() -> 1).toCompletableFuture().thenRun(close).get();
                case "task" ->
                    cluster.driver().submit(JobSpec.of(closing.stage(1))).id();
                case "two threads" ->
                    List.of(new Thread(close), new Thread(close)).forEach(Thread::start);
                default -> {}
            }

            returned.await();
            assertThatThrownBy(running::get).hasMessageContaining("the driver was closed");
            assertThatThrownBy(() -> cluster.submit(() -> 1)).hasMessageContaining("closed");
        }
    }

    @Test
    void executorWhosePluginThrowsOrIsSlowToStartIsSentNothingAndCostsNoTaskAFailure() throws Exception {
        AtomicInteger starts = new AtomicInteger();
        CountDownLatch building = new CountDownLatch(1);
        CountDownLatch proceed = new CountDownLatch(1);
        ExecutorBackend.Provider troubled = new ExecutorBackend.Provider() {
            @Override
            public String name() {
                return "troubled";
            }

            @Override
            public ExecutorBackend create(ExecutorBackend.Context context) {
                if (starts.getAndIncrement() == 0) {
                    throw new NoClassDefFoundError("the first time");
                }
                building.countDown();
                Uninterruptibles.awaitUninterruptibly(proceed);
                return ExecutorBackend.lending(work -> new Thread(work).start()).create(context);
            }
        };
        try (Dispatchery cluster =
                Dispatchery.builder().set("task.failures", "1").plugin(troubled).start()) {
            Job<String> job = cluster.submit(
                    () -> Processes.task().executorId() + "/" + Processes.task().attemptNumber());
            building.await();
            assertThat(job.explain()).contains("no executor has registered (1 asked for");
            assertThat(cluster.driver().cluster().pendingExecutors()).isEqualTo(1);
            proceed.countDown();

            assertThat(job.get()).isEqualTo("2/0");
            cluster.awaitExecutors(1, Await.PATIENCE);
            assertThat(cluster.driver().cluster().pendingExecutors()).isZero();
        }
    }

    @Test
    void outOfMemoryErrorInALocalTaskFailsOnlyItsJob() {
        try (Dispatchery cluster = Dispatchery.builder().start()) {
            assertThatThrownBy(() -> cluster.submit(() -> new long[Integer.MAX_VALUE].length)
                            .get())
                    .hasRootCauseInstanceOf(OutOfMemoryError.class);
            assertThat(cluster.range(5, 2).count()).isEqualTo(5);
        }
    }

    @Test
    void blockedListenerLosesCountedEventsAndHoldsUpNeitherScalingNorOtherListeners() throws Exception {
        CountDownLatch unblock = new CountDownLatch(1);
        Heard slow = new Heard();
        Listener blocked = event -> {
            unblock.await();
            slow.onEvent(event);
        };
        Listener throwing = event -> {
            throw new NoClassDefFoundError("always");
        };
        try (Dispatchery cluster = Dispatchery.builder()
                .executors(0)
                .set("executors.max", "1")
                .set("listener.queue.size", "10")
                .plugin(Listener.named("blocked", blocked))
                .plugin(Listener.named("throwing", throwing))
                .start()) {
            assertThat(cluster.range(10_000, 10_000).count()).isEqualTo(10_000);
            unblock.countDown();
        }

        long lost =
                slow.all(EventsLost.class).stream().mapToLong(EventsLost::count).sum();
        assertThat(lost
                        + slow.all(AttemptLaunched.class).size()
                        + slow.all(AttemptEnded.class).size())
                .isGreaterThanOrEqualTo(20_000);
        assertThat(lost).isPositive();
        assertThat(slow.all(JobEnded.class)).hasSize(1);
    }

    @Test
    void busyTaskAndQuickHeartbeatsLoseNoExecutor() {
        Heard heard = new Heard();
        try (Dispatchery cluster = Processes.builder(2)
                .set("heartbeat.interval", "50ms")
                .plugin(heard.provider())
                .start()) {
            Accumulator<Long, List<Long>> list = cluster.accumulator(
                    "all",
                    ArrayList::new,
                    (all, one) -> {
                        all.add(one);
                        return all;
                    },
                    (all, more) -> {
                        all.addAll(more);
                        return all;
                    });
            cluster.range(50_000, 50_000)
                    .with(JobOptions.defaults().speculation(true))
                    .foreach(list::add);

            assertThat(list.value()).hasSize(50_000);
            assertThat(heard.all(ExecutorRemoved.class)).isEmpty();
        }
    }

    @Test
    void stackedDiamondsAndLongChainsOfStagesArePlannedWithoutRecursion() throws Exception {
        AtomicInteger runs = new AtomicInteger();
        Kind kind = new Kind("counting", context -> new byte[] {(byte) runs.incrementAndGet()});
        Stage top = kind.stage(1);
        for (int i = 0; i < 3_000; i++) {
            List<Stage.Input> fromTop = List.of(Stage.Input.allToAll(top));
            top = kind.stage(1)
                    .withInputs(List.of(
                            Stage.Input.allToAll(kind.stage(1).withInputs(fromTop)),
                            Stage.Input.oneToOne(kind.stage(1).withInputs(fromTop), 0)));
        }
        try (Dispatchery cluster = Dispatchery.builder().plugin(kind).start()) {
            cluster.driver().submit(JobSpec.of(top)).get();
        }
        assertThat(runs).hasValue(9_001);
    }
}
