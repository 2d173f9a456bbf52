package io.dispatchery.backend.standalone.protocol;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.rpc.RpcEndpointRef;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.rpc.WrongSecretException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** The Masters of a cluster, in order of preference. */
public record Masters(RpcEnv rpc, List<URI> addresses) {
    static final Duration RETRY_PAUSE = Duration.ofMillis(250);

    /** A machine that is switched off does not refuse; it is silent. */
    private static final Duration CONNECT_PATIENCE = Duration.ofSeconds(10);

    /** A connection to the Master at that place in the list. */
    public record Contact(RpcPeer peer, int rank) {
        public RpcEndpointRef<ClusterMessage> master() {
            return peer.endpoint(ClusterMessage.MASTER_ENDPOINT, ClusterCodec.INSTANCE);
        }
    }

    /**
     * Connects to the first that answers, and goes through the list again until the time is up. A wrong secret ends
     * that at once.
     *
     * @param onFailure hears why a round failed, if another follows
     */
    public Contact reach(Duration patience, Consumer<String> onFailure) throws InterruptedException {
        long start = System.nanoTime();
        while (true) {
            try {
                return first(addresses.size()).get();
            } catch (ExecutionException e) {
                String reason = reason(e);
                if (e.getCause() instanceof WrongSecretException) {
                    throw new DispatcheryException(
                            "the Master has another secret; put the cluster's secret in "
                                    + StandaloneSettings.whereTheSecretGoes(),
                            e);
                }
                if (Duration.ofNanos(System.nanoTime() - start).compareTo(patience) >= 0) {
                    throw new DispatcheryException(
                            "no Master answers (" + reason + "); start `dispatchery master`, or check the setting "
                                    + StandaloneSettings.MASTERS.key(),
                            e);
                }
                onFailure.accept(reason);
            }
            Thread.sleep(RETRY_PAUSE.toMillis());
        }
    }

    /**
     * Tries that many from the head of the list, once each. A failure gives the reason of each, and is a {@link
     * WrongSecretException} if any was.
     */
    CompletableFuture<Contact> first(int count) {
        return attempt(0, count, "", false);
    }

    private CompletableFuture<Contact> attempt(int rank, int count, String failures, boolean wrongSecret) {
        if (rank == count) {
            return CompletableFuture.failedFuture(
                    wrongSecret ? new WrongSecretException(failures) : new RpcException(failures));
        }
        URI address = addresses.get(rank);
        return rpc.connect(address)
                .orTimeout(CONNECT_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .thenApply(peer -> new Contact(peer, rank))
                .exceptionallyCompose(failure -> attempt(
                        rank + 1,
                        count,
                        (failures.isEmpty() ? "" : failures + "; ")
                                + (failure.getCause() instanceof TimeoutException
                                        ? address + " is silent"
                                        : reason(failure)),
                        wrongSecret || failure.getCause() instanceof WrongSecretException));
    }

    /** The words of what a future failed with. */
    public static String reason(Throwable wrapper) {
        return String.valueOf(
                Objects.requireNonNullElse(wrapper.getCause(), wrapper).getMessage());
    }
}
