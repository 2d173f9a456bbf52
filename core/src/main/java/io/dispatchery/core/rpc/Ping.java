package io.dispatchery.core.rpc;

import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcPeer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** An ask of an endpoint that nobody has. The peer refuses it on its transport's thread, however busy its loops are. */
final class Ping {
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private Ping() {}

    /** Completes with the nanoseconds until the answer, the connection's end or the end of a second, whichever is first. */
    static CompletableFuture<Long> send(RpcPeer peer) {
        long start = System.nanoTime();
        return peer.endpoint("(ping)", MessageCodec.text())
                .ask("", PATIENCE)
                .handle((answer, refusal) -> System.nanoTime() - start);
    }
}
