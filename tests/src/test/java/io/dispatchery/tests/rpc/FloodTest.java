package io.dispatchery.tests.rpc;

import static io.dispatchery.tests.rpc.Network.LONG;
import static io.dispatchery.tests.rpc.Network.SECRET;
import static io.dispatchery.tests.rpc.Network.ask;
import static io.dispatchery.tests.rpc.Network.connect;
import static io.dispatchery.tests.rpc.Network.failure;
import static io.dispatchery.tests.rpc.Network.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.Uninterruptibles;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.core.rpc.RpcNode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FloodTest extends OnEveryWire {
    private static final String LOAD = "x".repeat(256 << 10);

    private final CountDownLatch gate = new CountDownLatch(1);
    private final AtomicInteger taken = new AtomicInteger();
    private final Recorder slow = new Recorder() {
        @Override
        public void receive(String message, RpcPeer sender) throws InterruptedException {
            gate.await();
            taken.incrementAndGet();
        }
    };

    @AfterEach
    void openGate() {
        gate.countDown();
    }

    @Test
    void slowEndpointRefusesItsSenderAndHoldsUpNoOther() throws Exception {
        server.register("slow", slow);
        server.register("control", new Recorder(), MoreExecutors.newSequentialExecutor(Runnable::run));
        RpcPeer peer = connect(client, server);

        int accepted = flood(peer, () -> {});
        assertThat(accepted).isBetween(100, 170);
        assertThat(failure(text(peer, "slow").ask("", LONG))).contains("too far behind");
        assertThat(ask(peer, "control", "heartbeat")).isEqualTo("heartbeat");
        assertThat(ask(peer, "echo", "neighbour")).isEqualTo("neighbour");

        gate.countDown();
        awaitRecovery(peer);
        assertThat(taken).hasValue(accepted);
    }

    @Test
    void inboxIsBoundedOverAllItsSenders() throws Exception {
        RpcNode small = network.node(Map.of("rpc.inbox.size", "2m"));
        small.register("slow", slow);
        small.register("echo", new Recorder());
        List<RpcPeer> peers = List.of(connect(client, small), connect(client, small), connect(client, small));
        int accepted = 0;
        for (RpcPeer peer : peers) {
            accepted += flood(peer, () -> text(peer, "echo").ask("", LONG).join());
        }
        assertThat(accepted).isBetween(8, 12);

        gate.countDown();
        for (RpcPeer peer : peers) {
            awaitRecovery(peer);
        }
        assertThat(taken).hasValue(accepted);
    }

    @Test
    void controlEndpointIsNeverRefused() throws Exception {
        RpcPeer peer = connect(client, server);
        AtomicInteger calls = new AtomicInteger();
        server.register("control", new Recorder(), call -> calls.incrementAndGet());
        assertThat(ask(peer, "echo", "")).isEmpty();
        for (int i = 0; i < 150; i++) {
            text(peer, "control").send(LOAD);
        }
        assertThat(ask(peer, "echo", "")).isEmpty();
        assertThat(calls).hasValue(151);
    }

    @Test
    void peerThatStopsReadingIsDroppedAtTheQueueLimit() throws Exception {
        Tap tap = network.tap();
        RpcNode deaf = network.node(tap, SECRET, Map.of());
        deaf.register("control", new Recorder(), MoreExecutors.newSequentialExecutor(Runnable::run));
        Tap sending = network.tap();
        RpcNode sender = network.node(sending, SECRET, Map.of("rpc.queue.size", "2m"));
        Recorder watcher = new Recorder();
        sender.register("watcher", watcher);
        RpcPeer peer = connect(sender, deaf);
        assertThat(ask(peer, "control", "x".repeat(3 << 20)).length()).isEqualTo(3 << 20);

        CountDownLatch stuck = new CountDownLatch(1);
        tap.incoming = frame -> {
            stuck.countDown();
            Uninterruptibles.awaitUninterruptibly(gate);
            return List.of();
        };
        // The local wire delivers on the sender's thread, so the frame that gets stuck has a thread of its own.
        new Thread(() -> sending.latest.send(new byte[0])).start();
        stuck.await();
        for (int i = 0; i < 400 && peer.isConnected(); i++) {
            text(peer, "control").send(LOAD);
        }
        assertThat(watcher.next()).contains("disconnected", "rpc.queue.size");
    }

    /** Sends until it is refused, and returns how many messages were accepted. */
    private static int flood(RpcPeer peer, Runnable afterEach) {
        for (int sent = 0; sent < 400; sent++) {
            try {
                text(peer, "slow").send(LOAD);
            } catch (RpcException e) {
                assertThat(e).hasMessageContaining("\"slow\"");
                return sent;
            }
            afterEach.run();
        }
        throw new AssertionError("the flood was never refused");
    }

    private static void awaitRecovery(RpcPeer peer) throws Exception {
        long deadline = System.nanoTime() + LONG.toNanos();
        while (catchThrowable(() -> ask(peer, "slow", "")) != null) {
            assertThat(deadline - System.nanoTime()).as("time left to recover").isPositive();
            ask(peer, "echo", "");
        }
    }
}
