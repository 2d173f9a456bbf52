package io.dispatchery.core.executor;

import io.dispatchery.api.rpc.RpcEndpointRef;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.rpc.WrongSecretException;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.protocol.ControlCodec;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.DriverProperties;
import io.dispatchery.core.protocol.Message.RetrieveProperties;
import io.dispatchery.core.protocol.ResultClaim;
import io.dispatchery.core.rpc.PooledConnection;
import io.dispatchery.core.rpc.RoundTrips;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** An executor's connections to its driver. Bulk data has one of its own, so that it cannot delay a heartbeat. */
final class DriverConnections {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    final RpcPeer control;
    final RoundTrips roundTrips;

    private final RpcEnv rpc;
    private final URI address;
    private final PooledConnection bulk;

    DriverConnections(RpcEnv rpc, URI address, Settings settings) {
        this.rpc = rpc;
        this.address = address;
        this.control = openFirst();
        this.roundTrips = new RoundTrips(control);
        this.bulk = new PooledConnection(() -> rpc.connect(address), settings);
    }

    DriverProperties retrieveProperties() {
        RpcEndpointRef<Message> driver = control.endpoint(Message.DRIVER_ENDPOINT, ControlCodec.INSTANCE);
        return (DriverProperties) await(driver.ask(new RetrieveProperties(), TIMEOUT));
    }

    /** Returns how many bytes the stage's results come to. */
    long claim(ResultClaim claim, Duration timeout) {
        return await(control.endpoint(ResultClaim.ENDPOINT, ResultClaim.CODEC).ask(claim, timeout))
                .bytes();
    }

    private RpcPeer openFirst() {
        try {
            return open();
        } catch (RpcException e) {
            if (e.getCause() != null && e.getCause().getCause() instanceof WrongSecretException) {
                throw e;
            }
            throw new RpcException(
                    e.getMessage()
                            + "; if the driver runs, check its settings host, advertised.host and advertised.port",
                    e);
        }
    }

    /** A new connection. */
    RpcPeer open() {
        return await(rpc.connect(address));
    }

    /** The connection that tasks share. */
    RpcPeer bulk() {
        return await(bulk.get());
    }

    /** Connecting and asking have deadlines of their own. */
    private static <T> T await(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw new RpcException(
                    String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage()), e);
        }
    }
}
