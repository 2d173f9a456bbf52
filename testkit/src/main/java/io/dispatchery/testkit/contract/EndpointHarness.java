package io.dispatchery.testkit.contract;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.core.rpc.Secret;
import io.dispatchery.transport.local.LocalTransportProvider;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.function.Executable;

/**
 * Runs an {@link RpcEndpoint} as a driver or an executor would, with real RPC in this JVM. What a host would only log,
 * {@link #close} turns into a failed test: a throw that no asker hears of, a codec that cannot read all that it wrote,
 * and an endpoint that does not stop.
 */
public final class EndpointHarness implements AutoCloseable {
    private static final int PATIENCE_SECONDS = 30;

    // All harnesses are on one network, so that each has its own address and their endpoints can reach each other.
    private static final LocalTransportProvider TRANSPORTS = new LocalTransportProvider();
    private static final Secret SECRET = Secret.random();

    private final RpcNode host;
    private final RpcNode callers;
    private final URI address;
    private final List<AssertionError> faults = new CopyOnWriteArrayList<>();
    private final Semaphore disconnects = new Semaphore(0);
    private volatile boolean stopped;

    private EndpointHarness(PluginContext context) {
        host = new RpcNode(TRANSPORTS.create(context), SECRET, context.settings());
        callers = new RpcNode(TRANSPORTS.create(context), SECRET, context.settings());
        address = host.listen("localhost", 0);
    }

    /** Builds the provider's endpoint, and starts it under the provider's name. */
    public static EndpointHarness start(RpcEndpoint.Provider provider, PluginContext context) throws Exception {
        EndpointHarness harness = new EndpointHarness(context);
        RpcEndpoint<?> endpoint = provider.create(new Host(context, harness.host));
        harness.host.register(provider.name(), harness.new Watched<>(endpoint));
        return harness;
    }

    /** Where the endpoint's node listens. The endpoint of another harness can connect to it. */
    public URI address() {
        return address;
    }

    /** Opens a new connection to the endpoint's node, as one more executor would. */
    public RpcPeer connect() throws Exception {
        return callers.connect(address).get(PATIENCE_SECONDS, SECONDS);
    }

    /** The node that {@link #connect} calls from, for registering what the endpoint calls back. */
    public RpcEnv callers() {
        return callers;
    }

    /** Ends a connection, and returns once the endpoint has dealt with that. */
    public void disconnect(RpcPeer peer) throws InterruptedException {
        disconnects.drainPermits();
        peer.disconnect("the test ended the connection");
        if (!disconnects.tryAcquire(PATIENCE_SECONDS, SECONDS)) {
            throw new AssertionError("onDisconnected did not return within " + PATIENCE_SECONDS + " s");
        }
    }

    @Override
    public void close() {
        host.close();
        callers.close();
        if (!faults.isEmpty()) {
            throw faults.get(0);
        }
        if (!stopped) {
            throw new AssertionError("the endpoint did not stop: one of its methods is stuck");
        }
    }

    private void watch(String method, Executable call) {
        try {
            call.execute();
        } catch (Throwable e) {
            faults.add(new AssertionError("the endpoint's " + method + " threw " + e, e));
        }
    }

    private static final class Host extends ForwardingContext implements RpcEndpoint.Context {
        private final RpcEnv rpc;

        Host(PluginContext context, RpcEnv rpc) {
            super(context);
            this.rpc = rpc;
        }

        @Override
        public RpcEnv rpc() {
            return rpc;
        }
    }

    private final class Watched<M> implements RpcEndpoint<M>, MessageCodec<M> {
        private final RpcEndpoint<M> endpoint;
        private final MessageCodec<M> codec;

        Watched(RpcEndpoint<M> endpoint) {
            this.endpoint = endpoint;
            this.codec = endpoint.codec();
        }

        @Override
        public MessageCodec<M> codec() {
            return this;
        }

        @Override
        public void write(M message, ByteSink sink) {
            int start = sink.size();
            codec.write(message, sink);
            read(new ByteSource(sink.array(), start, sink.size() - start));
        }

        @Override
        public M read(ByteSource source) {
            M message;
            try {
                message = codec.read(source);
            } catch (RuntimeException e) {
                faults.add(new AssertionError("the codec cannot read a message: " + e, e));
                throw e;
            }
            if (source.hasMore()) {
                faults.add(new AssertionError("the codec left bytes unread after " + message));
            }
            return message;
        }

        @Override
        public void onStart() {
            watch("onStart", endpoint::onStart);
        }

        @Override
        public void receive(M message, RpcPeer sender) {
            watch("receive", () -> endpoint.receive(message, sender));
        }

        @Override
        public void receiveAndReply(M message, RpcCall<M> call) throws Exception {
            endpoint.receiveAndReply(message, call);
        }

        @Override
        public void onDisconnected(RpcPeer peer, String reason) {
            watch("onDisconnected", () -> endpoint.onDisconnected(peer, reason));
            disconnects.release();
        }

        @Override
        public void onStop() {
            watch("onStop", endpoint::onStop);
            stopped = true;
        }
    }
}
