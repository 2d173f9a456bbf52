package io.dispatchery.testkit.contract;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dispatchery.api.transport.Connection;
import io.dispatchery.api.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/**
 * Checks a {@link Transport} against its rules. Extend it and supply the provider. All traffic stays on loopback. This
 * class checks how connections open and close, and inherits the checks of frames and of peers in other processes.
 */
public abstract class TransportContract extends TransportProcessChecks {
    protected TransportContract() {}

    @Test
    @Rule(1)
    final void severalTransportsReachTheAddress() throws Exception {
        assertEquals(provider.scheme(), address.getScheme());
        address = URI.create(address.toString());
        for (Ends ends : List.of(open(), open(), open())) {
            ends.near().send(numbered(7, 4));
            assertEquals(7, number(ends.far().nextFrame()));
        }
    }

    @Test
    @Rule(1)
    final void addressHasThePortThatWasAskedFor() throws Exception {
        assumeTrue(address.getPort() >= 0, "its addresses have no port");
        int port = listenOnAChosenPort();
        assertEquals(port, address.getPort(), "the port in " + address);
        Ends ends = open();
        ends.near().send(numbered(0, 4));
        expectNumbers(ends.far(), 1);
    }

    @Test
    @Rule(6)
    final void eachEndHearsOfTheCloseOnceAndLast() throws Exception {
        Ends one = open();
        Ends other = open();
        one.near().close();
        one.near().close();
        other.far().close();
        List<ConnectionProbe> all = List.of(one.near(), one.far(), other.near(), other.far());
        for (ConnectionProbe end : all) {
            end.awaitClosed();
            end.close();
        }
        closeTransports();
        all.forEach(end -> assertEquals(List.of(), end.callsAfterClose));
    }

    @Test
    @Rule(6)
    final void closeWaitsForNoPeerAndLosesNothing() throws Exception {
        Ends ends = connect();
        ends.near().start();
        ends.far().reaction = frame -> ends.far().send(numbered(0, 100));
        sendChunks(ends.near(), 128);
        ends.near().close();
        ends.near().awaitClosed();
        ends.far().start();
        assertDoesNotThrow(
                () -> expectNumbers(ends.far(), 128),
                "one end sent 128 frames and closed before its peer had started; the peer, which answers each frame,"
                        + " must still get them all");
        ends.far().awaitClosed();
    }

    @Test
    @Rule(6)
    final void receiverMayCloseFromInsideItsCalls() throws Exception {
        Ends ends = open();
        ends.far().reaction = frame -> {
            ends.far().send(numbered(1, 4));
            ends.far().close();
        };
        ends.far().reactionToClose = ends.far()::close;
        ends.near().reactionToClose = ends.near()::close;
        // The receiver may run on the sender's thread.
        assertTimeoutPreemptively(patience(), () -> ends.near().send(numbered(0, 4)), "close inside onFrame returns");
        assertEquals(1, number(ends.near().nextFrame()));
        for (ConnectionProbe end : List.of(ends.far(), ends.near())) {
            end.awaitClosed();
            assertEquals(List.of(), end.nestedCalls);
        }
    }

    @Test
    @Rule(8)
    final void channelIdIsSharedByTwoEndsAndNoOthers() throws Exception {
        Ends one = connect();
        Ends other = connect();
        assertArrayEquals(
                one.near().connection.channelId(), one.far().connection.channelId());
        assertArrayEquals(
                other.near().connection.channelId(), other.far().connection.channelId());
        assertFalse(
                Arrays.equals(
                        one.near().connection.channelId(),
                        other.near().connection.channelId()),
                "two connections have the same id");
    }

    @Test
    @Rule(8)
    final void eachEndTellsItsPrivacyAndHosts() throws Exception {
        Ends ends = connect();
        for (Connection end : List.of(ends.near().connection, ends.far().connection)) {
            assertNotNull(end.privacy(), "privacy()");
            assertNotNull(end.localHost(), "localHost()");
            assertNotNull(end.remoteHost(), "remoteHost()");
        }
    }

    @Test
    @Rule(9)
    final void connectDoesNotWaitForAListener() throws Exception {
        assertConnectReturns(address);
    }

    @Test
    @Rule(9)
    final void connectDoesNotWaitForAHostThatIsDown() throws Exception {
        assumeTrue(address.getPort() >= 0, "its addresses have no port");
        try (DeafPort deaf = new DeafPort()) {
            assertConnectReturns(new URI(
                    address.getScheme(),
                    address.getUserInfo(),
                    address.getHost(),
                    deaf.number(),
                    address.getPath(),
                    address.getQuery(),
                    address.getFragment()));
        }
    }

    @Test
    @Rule(9)
    final void connectFailsItsFutureIfNothingListens() throws Exception {
        server.close();
        Future<Connection> attempt = transport().connect(address);
        assertThrows(ExecutionException.class, () -> attempt.get(patience().toNanos(), NANOSECONDS));
    }

    @Test
    @Rule(10)
    final void closeEndsEveryConnectionAndThread() throws Exception {
        Ends started = open();
        Ends unstarted = connect();
        unstarted.near().start();
        server.close();
        server.close();
        for (ConnectionProbe end : List.of(started.near(), started.far(), unstarted.near())) {
            end.awaitClosed();
        }
        transports.forEach(Transport::close);
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            ThreadGroup group = thread.getThreadGroup();
            boolean ours =
                    group != null && Thread.currentThread().getThreadGroup().parentOf(group);
            if (ours && !earlierThreads.contains(thread) && !(thread instanceof ForkJoinWorkerThread)) {
                thread.join(patience().toMillis());
                assertFalse(thread.isAlive(), "the thread " + thread.getName() + " is left");
            }
        }
    }

    @Test
    @Rule(10)
    final void closeStillDeliversWhatWasSent() throws Exception {
        Ends ends = open();
        sendChunks(ends.far(), 128);
        server.close();
        assertDoesNotThrow(
                () -> expectNumbers(ends.near(), 128),
                "the listening side sent 128 frames and at once closed its whole transport; the peer must still get them all");
    }

    /** Another program may take a port between its choice and its use, so a few are tried. */
    private int listenOnAChosenPort() throws IOException {
        for (int tries = 1; ; tries++) {
            int port;
            try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                port = free.getLocalPort();
            }
            try {
                address = transport().listen("127.0.0.1", port, accepted::add);
                return port;
            } catch (IOException e) {
                if (tries == 5) {
                    throw e;
                }
            }
        }
    }
}
