package io.dispatchery.tests.faults;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Event.JobStarted;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Kind;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code close()} waits for the closing, unless the closing has to wait for its caller. */
@SuppressWarnings("FutureReturnValueIgnored") // What the callers did is seen in the tests' own futures.
class WhoWaitsForTheCloseTest {
    /** The places where a cluster runs its user's code. */
    enum Caller {
        LISTENER,
        CALLBACK,
        TASK,
        TASK_ON_A_LENT_THREAD,
        ENDPOINT_ON_THE_DRIVER,
        ENDPOINT_ON_AN_EXECUTOR
    }

    @ParameterizedTest
    @EnumSource
    void closingItsOwnClusterReturnsAtOnceFrom(Caller caller) throws Exception {
        Brake brake = new Brake(Await.PATIENCE);
        CompletableFuture<Dispatchery> own = new CompletableFuture<>();
        try (Dispatchery cluster = start(caller, brake.on(Dispatchery.builder()), () -> brake.close(own.join()))) {
            own.complete(cluster);
            assertThat(brake.waited.get()).isFalse();
        }
    }

    @ParameterizedTest
    @EnumSource
    void closingAnotherClusterWaitsFrom(Caller caller) throws Exception {
        Brake brake = new Brake(Duration.ofMillis(100));
        try (Dispatchery other = brake.on(Dispatchery.builder()).start();
                Dispatchery cluster = start(caller, Dispatchery.builder(), () -> brake.close(other))) {
            assertThat(brake.waited.get()).isTrue();
        }
    }

    @Test
    void closingReturnsAtOnceFromTheCallbackOfAConnectionThatFailed() throws Exception {
        Brake brake = new Brake(Await.PATIENCE);
        try (Dispatchery cluster = brake.on(Dispatchery.builder())
                        .set("transport", "netty")
                        .executors(0)
                        .start();
                ServerSocket rude = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            cluster.driver()
                    .rpc()
                    .connect(URI.create("netty://127.0.0.1:" + rude.getLocalPort()))
                    .whenComplete((peer, failure) -> brake.close(cluster));
            rude.accept().close();

            assertThat(brake.waited.get()).isFalse();
        }
    }

    @ParameterizedTest
    @EnumSource
    void jarsStayOpenUntilTheClosingEndsWhenItIsAskedFrom(Caller caller, @TempDir Path classes) throws Exception {
        Files.createFile(classes.resolve("late.txt"));
        CompletableFuture<Dispatchery> own = new CompletableFuture<>();
        CompletableFuture<ClassLoader> returned = new CompletableFuture<>();
        CompletableFuture<ClassLoader> loader = new CompletableFuture<>();
        CompletableFuture<URL> found = new CompletableFuture<>();
        Listener late = new Listener() {
            @Override
            public void onEvent(Event event) {}

            @Override
            public void close() {
                found.complete(returned.join().getResource("late.txt"));
            }
        };
        Dispatchery.Builder builder = Dispatchery.builder().jars(classes).plugin(Listener.named("late", late));
        try (Dispatchery cluster = start(caller, builder, () -> {
            own.join().close();
            returned.complete(loader.join());
        })) {
            loader.complete(cluster.driver().classLoader());
            own.complete(cluster);
            assertThat(found.get()).isNotNull();
        }
        assertThat(returned.get().getResource("late.txt")).isNull();
    }

    /** Starts a cluster that runs the action once, from that place. */
    private static Dispatchery start(Caller caller, Dispatchery.Builder builder, Runnable action) {
        CountDownLatch callbackIsSet = new CountDownLatch(1);
        Kind kind = new Kind("calling", context -> {
            callbackIsSet.await();
            switch (caller) {
                case TASK, TASK_ON_A_LENT_THREAD -> action.run();
                case ENDPOINT_ON_THE_DRIVER -> Calling.reach(context.driver());
                case ENDPOINT_ON_AN_EXECUTOR -> Calling.reach(context.executor());
                default -> {}
            }
            return Kind.NOTHING;
        });
        switch (caller) {
            case LISTENER ->
                builder.plugin(Listener.named("calling", event -> {
                    if (event instanceof JobStarted) {
                        action.run();
                    }
                }));
            case TASK_ON_A_LENT_THREAD -> builder.plugin(ExecutorBackend.lending(work -> new Thread(work).start()));
            case ENDPOINT_ON_THE_DRIVER -> builder.plugin(new Calling(RpcEndpoint.Side.DRIVER, action));
            case ENDPOINT_ON_AN_EXECUTOR -> builder.plugin(new Calling(RpcEndpoint.Side.EXECUTOR, action));
            default -> {}
        }
        Dispatchery cluster = builder.plugin(kind).start();
        cluster.driver()
                .submit(JobSpec.of(kind.stage(1)))
                .toCompletableFuture()
                .thenRun(caller == Caller.CALLBACK ? action : () -> {});
        callbackIsSet.countDown();
        return cluster;
    }

    private record Calling(Side side, Runnable action) implements RpcEndpoint.Provider, RpcEndpoint<String> {
        static void reach(RpcPeer peer) {
            peer.endpoint("calling", MessageCodec.text()).send("now");
        }

        @Override
        public String name() {
            return "calling";
        }

        @Override
        public RpcEndpoint<?> create(Context context) {
            return this;
        }

        @Override
        public MessageCodec<String> codec() {
            return MessageCodec.text();
        }

        @Override
        public void receive(String message, RpcPeer sender) {
            action.run();
        }
    }

    /** A listener that holds up its cluster's closing until {@code close()} has returned, or for a limited time. */
    private static final class Brake implements Listener {
        final CompletableFuture<Boolean> waited = new CompletableFuture<>();
        private final CountDownLatch returned = new CountDownLatch(1);
        private final Duration limit;

        Brake(Duration limit) {
            this.limit = limit;
        }

        Dispatchery.Builder on(Dispatchery.Builder builder) {
            return builder.plugin(Listener.named("brake", this));
        }

        void close(Dispatchery cluster) {
            cluster.close();
            returned.countDown();
        }

        @Override
        public void close() {
            try {
                waited.complete(!returned.await(limit.toMillis(), MILLISECONDS));
            } catch (InterruptedException givenUp) {
                waited.complete(true);
            }
        }

        @Override
        public void onEvent(Event event) {}
    }
}
