package io.dispatchery.standalone.master;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.backend.standalone.protocol.ClusterMessage;
import io.dispatchery.backend.standalone.protocol.StandaloneSettings;
import io.dispatchery.core.host.SerialLoop;
import io.dispatchery.core.host.Teardown;
import io.dispatchery.core.host.Threads;
import io.dispatchery.core.rpc.ListenAddress;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.standalone.ClusterNode;
import java.net.URI;
import java.time.Duration;
import org.slf4j.LoggerFactory;

/** Shares Workers among applications. It keeps nothing on disk: after a restart they tell it what they have. */
public final class Master implements AutoCloseable {
    private static final Duration TICK = Duration.ofMillis(100);
    private static final Duration SHORTEST_TIMEOUT = Duration.ofSeconds(1);

    private final Teardown teardown = new Teardown();
    private final URI url;

    /** Listens on {@code host} and {@code port}: by default on loopback, at the usual port. */
    public Master(Settings settings, ClassLoader loader) {
        try {
            Duration timeout = settings.get(StandaloneSettings.TIMEOUT);
            if (timeout.compareTo(SHORTEST_TIMEOUT) < 0) {
                throw new DispatcheryException(StandaloneSettings.TIMEOUT.key() + " must be 1s or more");
            }
            Threads threads = teardown.add(new Threads("master", loader));
            RpcNode rpc = ClusterNode.open(settings, loader, teardown);
            Roster roster = new Roster(timeout.dividedBy(TICK));
            SerialLoop loop = new SerialLoop(
                    roster::review,
                    failure -> LoggerFactory.getLogger(Master.class).error("The Master's loop failed", failure),
                    threads);
            rpc.register(ClusterMessage.MASTER_ENDPOINT, new MasterEndpoint(roster, timeout), loop);
            url = rpc.listen(ListenAddress.of(settings, "127.0.0.1", StandaloneSettings.DEFAULT_PORT));
            threads.repeat(TICK.toNanos(), loop.coalescing(roster::tick));
        } catch (RuntimeException | Error e) {
            teardown.close();
            throw e;
        }
    }

    public URI url() {
        return url;
    }

    /** Executors and their jobs go on. */
    @Override
    public void close() {
        teardown.close();
    }
}
