package io.dispatchery.testkit.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dispatchery.api.transport.Connection;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The part of {@link TransportContract} that puts the peer in another process, to kill it or to freeze it. */
abstract class TransportProcessChecks extends TransportFrameChecks {
    /** How long a JVM may take to start. */
    private static final Duration PEER_START = Duration.ofSeconds(30);

    /**
     * False for a transport that works in one JVM only. Otherwise the suite starts a peer in another, which has this
     * one's class path and finds the provider in {@code META-INF/services}.
     */
    protected boolean crossesProcesses() {
        return true;
    }

    @Test
    @Rule(6)
    final void deathOfThePeerIsReportedToWhoeverConnectedOrAccepted() throws Exception {
        ConnectionProbe incoming;
        ConnectionProbe outgoing;
        try (PeerProcess peer = startPeer()) {
            incoming = acceptFrom(peer);
            Future<Connection> attempt = transport().connect(addressFrom(incoming));
            outgoing = new ConnectionProbe(attempt.get(patience().toNanos(), NANOSECONDS), patience());
            outgoing.start();
            outgoing.nextFrame();
        }
        incoming.awaitClosed();
        outgoing.awaitClosed();
    }

    @Test
    @Rule(9)
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "it has no signal that freezes a process")
    final void connectDoesNotWaitForAFrozenPeer() throws Exception {
        try (PeerProcess peer = startPeer()) {
            URI frozen = addressFrom(acceptFrom(peer));
            peer.freeze();
            assertConnectReturns(frozen);
        }
    }

    private PeerProcess startPeer() throws IOException {
        assumeTrue(crossesProcesses(), "it works in one JVM only");
        return new PeerProcess(address, settings(), Files.createDirectory(directory.resolve("p")));
    }

    private ConnectionProbe acceptFrom(PeerProcess peer) throws Exception {
        Waits.await("the peer's process connected", PEER_START.plus(patience()), false, () -> {
            peer.assertAlive();
            return accepted.isEmpty();
        });
        ConnectionProbe end = new ConnectionProbe(accepted.remove(), patience());
        end.start();
        return end;
    }

    private static URI addressFrom(ConnectionProbe peer) throws InterruptedException {
        return URI.create(new String(peer.nextFrame(), UTF_8));
    }
}
