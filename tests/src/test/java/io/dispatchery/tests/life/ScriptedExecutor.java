package io.dispatchery.tests.life;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcEndpointRef;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.transport.Transport;
import io.dispatchery.core.plugin.Plugins;
import io.dispatchery.core.protocol.ControlCodec;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.Batch;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import io.dispatchery.core.protocol.Message.StatusUpdate;
import io.dispatchery.core.protocol.Outcome;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.core.rpc.Secret;
import io.dispatchery.testkit.contract.TestContext;
import io.dispatchery.tests.support.Await;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The executor's end of the protocol, over a real socket, with each step taken by the test. */
final class ScriptedExecutor implements RpcEndpoint<Message>, AutoCloseable {
    static final String KIND = "scripted";

    final CountDownLatch disconnected = new CountDownLatch(1);

    private final BlockingQueue<Message> received = new LinkedBlockingQueue<>();
    private final RpcNode node;
    private final RpcEndpointRef<Message> driver;

    ScriptedExecutor(Driver target, String secret, Path scratch) throws Exception {
        URI url = target.rpc().address().orElseThrow();
        TestContext context = TestContext.of(scratch, Map.of());
        Transport transport = Plugins.discover(context.classLoader(), List.of())
                .transportFor(url)
                .create(context);
        node = new RpcNode(transport, Secret.of(secret), context.settings());
        node.register(Message.EXECUTOR_ENDPOINT, this);
        driver = node.connect(url).get().endpoint(Message.DRIVER_ENDPOINT, ControlCodec.INSTANCE);
    }

    static RegisterExecutor registration(String id, int cores, Map<String, Integer> kinds) {
        return new RegisterExecutor(
                ExecutorInfo.builder(id).host("its-own-idea").cores(cores).build(), 1, kinds, false);
    }

    Message ask(Message message) throws Exception {
        return driver.ask(message, Await.PATIENCE).get();
    }

    void send(Message message) {
        driver.send(message);
    }

    void report(LaunchTask launch, Ending ending) {
        send(new StatusUpdate(List.of(new Outcome(
                launch.firstAttemptId(), ending, Duration.ofSeconds(1).toNanos(), Measurements.NONE))));
    }

    /** Succeeds with a one-byte result, which is also the checksum of its block. */
    void succeed(LaunchTask launch, int value) {
        report(launch, new Ending.Succeeded(new byte[] {(byte) value}, true, value, List.of()));
    }

    /** The next message of this type. Those before it are skipped. */
    <M extends Message> M next(Class<M> type) throws InterruptedException {
        while (true) {
            Message message = received.poll(Await.PATIENCE.toSeconds(), TimeUnit.SECONDS);
            assertThat(message).as(type.getSimpleName()).isNotNull();
            if (type.isInstance(message)) {
                return type.cast(message);
            }
        }
    }

    @Override
    public MessageCodec<Message> codec() {
        return ControlCodec.INSTANCE;
    }

    @Override
    public void receive(Message message, RpcPeer sender) {
        received.addAll(message instanceof Batch batch ? batch.messages() : List.of(message));
    }

    @Override
    public void onDisconnected(RpcPeer peer, String reason) {
        disconnected.countDown();
    }

    @Override
    public void close() {
        node.close();
    }
}
