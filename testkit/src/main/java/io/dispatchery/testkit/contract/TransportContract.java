package io.dispatchery.testkit.contract;

import static io.dispatchery.api.transport.Connection.MAX_FRAME_BYTES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dispatchery.api.transport.Connection;
import io.dispatchery.api.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Checks a {@link Transport} against its rules. Extend it and supply the provider. All traffic stays on loopback. */
@SuppressWarnings("NullAway.Init") // JUnit calls listen before each test.
public abstract class TransportContract extends Contract {
    private static final int CHUNK = 64 << 10;

    /** More than any sensible buffers hold together. */
    private static final int MAX_BUFFERED_CHUNKS = 2048;

    /** How long a JVM may take to start. */
    private static final Duration PEER_START = Duration.ofSeconds(30);

    private final List<Transport> transports = new ArrayList<>();
    private final BlockingQueue<Connection> accepted = new LinkedBlockingQueue<>();
    private Set<Thread> earlierThreads;
    private Transport.Provider provider;
    private Path directory;
    private Transport server;
    private URI address;

    protected TransportContract() {
        super(Transport.class);
    }

    /** Called once for each test, whose transports all come from the result. */
    protected abstract Transport.Provider provider();

    protected Map<String, String> settings() {
        return Map.of();
    }

    /** How long to wait for something that must happen. */
    protected Duration patience() {
        return Duration.ofSeconds(30);
    }

    /** How long a call that never blocks may take. */
    protected Duration promptness() {
        return Duration.ofSeconds(3);
    }

    /**
     * False for a transport that works in one JVM only. Otherwise the suite starts a peer in another, which has this
     * one's class path and finds the provider in {@code META-INF/services}.
     */
    protected boolean crossesProcesses() {
        return true;
    }

    @BeforeEach
    final void listen(@TempDir Path scratch) throws IOException {
        earlierThreads = Thread.getAllStackTraces().keySet();
        directory = scratch;
        provider = provider();
        server = transport();
        address = server.listen("127.0.0.1", 0, accepted::add);
    }

    @AfterEach
    final void closeTransports() {
        transports.forEach(transport -> assertTimeoutPreemptively(patience(), transport::close));
    }

    @Test
    @Rule(1)
    final void severalTransportsReachTheAddress() throws Exception {
        assertEquals(provider.scheme(), address.getScheme());
        address = URI.create(address.toString());
        for (Ends ends : List.of(open(), open(), open())) {
            ends.near.send(numbered(7, 4));
            assertEquals(7, number(ends.far.nextFrame()));
        }
    }

    @Test
    @Rule(1)
    final void addressHasThePortThatWasAskedFor() throws Exception {
        assumeTrue(address.getPort() >= 0, "its addresses have no port");
        int port = listenOnAChosenPort();
        assertEquals(port, address.getPort(), "the port in " + address);
        Ends ends = open();
        ends.near.send(numbered(0, 4));
        expectNumbers(ends.far, 1);
    }

    @Test
    @Rule(2)
    final void framesOfEverySizeArriveWholeAndInOrder() throws Exception {
        Ends ends = open();
        Random random = new Random(1);
        List<byte[]> frames = new ArrayList<>();
        for (int size : new int[] {0, 1, MAX_FRAME_BYTES, 0, 0, 3, CHUNK - 1, CHUNK, CHUNK + 1, MAX_FRAME_BYTES - 1}) {
            frames.add(new byte[size]);
        }
        random.ints(1_000, 0, 3_000).forEach(size -> frames.add(new byte[size]));
        for (byte[] frame : frames) {
            random.nextBytes(frame);
            ends.near.send(frame.clone());
            ends.far.send(frame.clone());
        }
        for (byte[] frame : frames) {
            assertArrayEquals(frame, ends.far.nextFrame());
            assertArrayEquals(frame, ends.near.nextFrame());
        }
    }

    @Test
    @Rule(3)
    final void nothingSentBeforeTheStartIsLost() throws Exception {
        Ends ends = connect();
        ends.near.start();
        for (int i = 0; i < 100; i++) {
            ends.near.send(numbered(i, 4));
        }
        ends.near.close();
        ends.near.awaitClosed();
        ends.far.start();
        expectNumbers(ends.far, 100);
        ends.far.awaitClosed();
        assertEquals(List.of(), ends.far.nestedCalls);
    }

    @Test
    @Rule(3)
    final void callsNeitherOverlapNorNest() throws Exception {
        Ends ends = open();
        ends.far.reaction = frame -> ends.far.send(frame.clone());
        sendFromThreads(ends.near, 4, 100, CHUNK / 4);
        for (int i = 0; i < 400; i++) {
            ends.near.nextFrame();
        }
        ends.near.close();
        for (ConnectionProbe end : List.of(ends.near, ends.far)) {
            end.awaitClosed();
            assertEquals(List.of(), end.nestedCalls);
        }
    }

    @Test
    @Rule(4)
    final void threadsMaySendAtOnce() throws Exception {
        Ends ends = open();
        sendFromThreads(ends.near, 4, 2_000, 100);
        int[] expected = new int[4];
        for (int i = 0; i < 8_000; i++) {
            int number = number(ends.far.nextFrame());
            assertEquals(expected[number % 4]++, number / 4);
        }
    }

    @Test
    @Rule(4)
    final void sendWorksOnAnInterruptedThreadAndAClosedConnection() throws Exception {
        Ends ends = open();
        Thread.currentThread().interrupt();
        try {
            ends.near.send(numbered(0, 4));
        } finally {
            assertTrue(Thread.interrupted(), "send cleared the interrupt");
        }
        ends.near.send(numbered(1, 4));
        expectNumbers(ends.far, 2);
        ends.near.close();
        ends.far.awaitClosed();
        closeTransports();
        ends.near.send(numbered(2, 4));
        ends.far.send(numbered(2, 4));
    }

    @Test
    @Rule(4)
    final void sendDoesNotWaitForThePeer() throws Exception {
        Ends ends = connect();
        ends.near.start();
        assertTimeoutPreemptively(patience(), () -> sendChunks(ends.near, 256));
        ends.far.start();
        expectNumbers(ends.far, 256);
    }

    @Test
    @Rule(5)
    final void endThatTakesNoFramesMakesTheSenderUnwritable() throws Exception {
        Ends ends = connect();
        ends.near.start();
        int sent = 0;
        do {
            ends.near.writableSignals.drainPermits();
            while (ends.near.connection.isWritable()) {
                assertTrue(sent < MAX_BUFFERED_CHUNKS, "the sender is still writable after 128 MiB");
                ends.near.send(numbered(sent++, CHUNK));
            }
        } while (ends.near.writableSignals.tryAcquire(100, MILLISECONDS));
        ends.far.start();
        assertTrue(ends.near.writableSignals.tryAcquire(patience().toNanos(), NANOSECONDS), "onWritable did not come");
        expectNumbers(ends.far, sent);
    }

    @Test
    @Rule(6)
    final void eachEndHearsOfTheCloseOnceAndLast() throws Exception {
        Ends one = open();
        Ends other = open();
        one.near.close();
        one.near.close();
        other.far.close();
        List<ConnectionProbe> all = List.of(one.near, one.far, other.near, other.far);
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
        ends.near.start();
        ends.far.reaction = frame -> ends.far.send(numbered(0, 100));
        sendChunks(ends.near, 128);
        ends.near.close();
        ends.near.awaitClosed();
        ends.far.start();
        expectNumbers(ends.far, 128);
        ends.far.awaitClosed();
    }

    @Test
    @Rule(6)
    final void receiverMayCloseFromInsideItsCalls() throws Exception {
        Ends ends = open();
        ends.far.reaction = frame -> {
            ends.far.send(numbered(1, 4));
            ends.far.close();
        };
        ends.far.reactionToClose = ends.far::close;
        ends.near.reactionToClose = ends.near::close;
        // The receiver may run on the sender's thread.
        assertTimeoutPreemptively(patience(), () -> ends.near.send(numbered(0, 4)), "close inside onFrame returns");
        assertEquals(1, number(ends.near.nextFrame()));
        for (ConnectionProbe end : List.of(ends.far, ends.near)) {
            end.awaitClosed();
            assertEquals(List.of(), end.nestedCalls);
        }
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
    @Rule(7)
    final void limitIsAskedForEachFrameAndEnforced() throws Exception {
        Ends ends = connect();
        ends.far.limit = 100;
        ends.far.reaction = frame -> ends.far.limit = 200;
        ends.near.start();
        ends.near.send(numbered(0, 100));
        ends.near.send(numbered(1, 200));
        ends.near.send(numbered(2, 201));
        ends.far.start();
        expectNumbers(ends.far, 2);
        ends.far.awaitClosed();
        ends.near.awaitClosed();
        assertEquals(0, ends.far.frames.size(), "frames over the limit that were delivered");
        assertNotNull(ends.far.closeCause, "the cause of the close");
    }

    @Test
    @Rule(8)
    final void channelIdIsSharedByTwoEndsAndNoOthers() throws Exception {
        Ends one = connect();
        Ends other = connect();
        assertArrayEquals(one.near.connection.channelId(), one.far.connection.channelId());
        assertArrayEquals(other.near.connection.channelId(), other.far.connection.channelId());
        assertFalse(
                Arrays.equals(one.near.connection.channelId(), other.near.connection.channelId()),
                "two connections have the same id");
    }

    @Test
    @Rule(8)
    final void eachEndTellsItsPrivacyAndHosts() throws Exception {
        Ends ends = connect();
        for (Connection end : List.of(ends.near.connection, ends.far.connection)) {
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
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "it has no signal that freezes a process")
    final void connectDoesNotWaitForAFrozenPeer() throws Exception {
        try (PeerProcess peer = startPeer()) {
            URI frozen = addressFrom(acceptFrom(peer));
            peer.freeze();
            assertConnectReturns(frozen);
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
        unstarted.near.start();
        server.close();
        server.close();
        for (ConnectionProbe end : List.of(started.near, started.far, unstarted.near)) {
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
        sendChunks(ends.far, 128);
        server.close();
        expectNumbers(ends.near, 128);
    }

    private record Ends(ConnectionProbe near, ConnectionProbe far) {}

    private Transport transport() throws IOException {
        Path scratch = Files.createDirectory(directory.resolve(Integer.toString(transports.size())));
        Transport transport = provider.create(TestContext.of(scratch, settings()));
        transports.add(transport);
        return transport;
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

    private void assertConnectReturns(URI target) throws Exception {
        Transport caller = transport();
        // The first connection loads classes and starts threads, which may take long.
        assertTimeoutPreemptively(patience(), () -> caller.connect(address).get(), "a first connection opens");
        var unused = assertTimeoutPreemptively(promptness(), () -> caller.connect(target), "connect returns at once");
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

    private Ends connect() throws Exception {
        Connection near = transport().connect(address).get(patience().toNanos(), NANOSECONDS);
        Connection far = accepted.poll(patience().toNanos(), NANOSECONDS);
        if (far == null) {
            throw new AssertionError("the acceptor was not given the connection");
        }
        return new Ends(new ConnectionProbe(near, patience()), new ConnectionProbe(far, patience()));
    }

    private Ends open() throws Exception {
        Ends ends = connect();
        ends.near.start();
        ends.far.start();
        return ends;
    }

    private static void sendFromThreads(ConnectionProbe end, int threads, int each, int size) {
        for (int t = 0; t < threads; t++) {
            int first = t;
            Thread sender = new Thread(() -> {
                for (int i = 0; i < each; i++) {
                    end.send(numbered(first + i * threads, size));
                }
            });
            sender.setDaemon(true);
            sender.start();
        }
    }

    private static void sendChunks(ConnectionProbe end, int count) {
        for (int i = 0; i < count; i++) {
            end.send(numbered(i, CHUNK));
        }
    }

    private static void expectNumbers(ConnectionProbe end, int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            assertEquals(i, number(end.nextFrame()), "the number in the next frame");
        }
    }

    private static byte[] numbered(int number, int size) {
        return ByteBuffer.allocate(size).putInt(number).array();
    }

    private static int number(byte[] frame) {
        return ByteBuffer.wrap(frame).getInt();
    }
}
