package io.dispatchery.standalone;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.backend.standalone.protocol.ClusterCodec;
import io.dispatchery.backend.standalone.protocol.ClusterMessage;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ClusterStatus;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.KillExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.LogTail;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RequestLog;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RequestStatus;
import io.dispatchery.backend.standalone.protocol.ExecutorKey;
import io.dispatchery.backend.standalone.protocol.Masters;
import io.dispatchery.backend.standalone.protocol.StandaloneSettings;
import io.dispatchery.core.host.Teardown;
import io.dispatchery.core.rpc.RpcNode;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Looks at a standalone cluster, and takes executors away. */
public final class Operator implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Teardown teardown = new Teardown();
    private final Settings settings;
    private final RpcNode rpc;

    public Operator(Settings settings, ClassLoader loader) {
        this.settings = settings;
        this.rpc = ClusterNode.open(settings, loader, teardown);
    }

    public ClusterStatus status() throws InterruptedException {
        return (ClusterStatus) askMaster(new RequestStatus());
    }

    /** Ends an executor, at no cost to its tasks. Its application will ask for another. */
    public void kill(ExecutorKey executor) throws InterruptedException {
        askMaster(new KillExecutor(executor));
    }

    /** The end of the log at the location that an executor registered with. */
    public String log(URI location) throws InterruptedException {
        String text = location.toString();
        int slash = text.lastIndexOf('/');
        if (location.getRawPath() == null || location.getRawPath().length() < 2 || !location.isAbsolute()) {
            throw new DispatcheryException(
                    "a log's location is its Worker's URL, a slash and a name; " + text + " is not");
        }
        RpcPeer worker = await(rpc.connect(URI.create(text.substring(0, slash))));
        return ((LogTail) ask(worker, ClusterMessage.WORKER_ENDPOINT, new RequestLog(text.substring(slash + 1))))
                .text();
    }

    private ClusterMessage askMaster(ClusterMessage request) throws InterruptedException {
        Masters masters = new Masters(rpc, StandaloneSettings.masters(settings));
        return ask(masters.reach(Duration.ZERO, reason -> {}).peer(), ClusterMessage.MASTER_ENDPOINT, request);
    }

    private static ClusterMessage ask(RpcPeer peer, String endpoint, ClusterMessage request)
            throws InterruptedException {
        try {
            return await(peer.endpoint(endpoint, ClusterCodec.INSTANCE).ask(request, PATIENCE));
        } finally {
            peer.disconnect("the request is over");
        }
    }

    private static <T> T await(CompletableFuture<T> answer) throws InterruptedException {
        try {
            return answer.get();
        } catch (ExecutionException e) {
            throw new DispatcheryException(Masters.reason(e), e);
        }
    }

    @Override
    public void close() {
        teardown.close();
    }
}
