package io.dispatchery.testkit.contract;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.dispatchery.api.transport.Connection;
import io.dispatchery.api.transport.Transport;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** What each test of a transport starts from: a listener on loopback, and ways to connect to it. */
@SuppressWarnings("NullAway.Init") // JUnit calls listen before each test.
abstract class TransportFixture extends Contract {
    static final int CHUNK = 64 << 10;

    final List<Transport> transports = new ArrayList<>();
    final BlockingQueue<Connection> accepted = new LinkedBlockingQueue<>();
    Set<Thread> earlierThreads;
    Transport.Provider provider;
    Path directory;
    Transport server;
    URI address;

    TransportFixture() {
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

    record Ends(ConnectionProbe near, ConnectionProbe far) {}

    Transport transport() throws IOException {
        Path scratch = Files.createDirectory(directory.resolve(Integer.toString(transports.size())));
        Transport transport = provider.create(TestContext.of(scratch, settings()));
        transports.add(transport);
        return transport;
    }

    void assertConnectReturns(URI target) throws Exception {
        Transport caller = transport();
        // The first connection loads classes and starts threads, which may take long.
        assertTimeoutPreemptively(patience(), () -> caller.connect(address).get(), "a first connection opens");
        var unused = assertTimeoutPreemptively(promptness(), () -> caller.connect(target), "connect returns at once");
    }

    Ends connect() throws Exception {
        Connection near = transport().connect(address).get(patience().toNanos(), NANOSECONDS);
        Connection far = accepted.poll(patience().toNanos(), NANOSECONDS);
        if (far == null) {
            throw new AssertionError("the acceptor was not given the connection");
        }
        return new Ends(new ConnectionProbe(near, patience()), new ConnectionProbe(far, patience()));
    }

    Ends open() throws Exception {
        Ends ends = connect();
        ends.near.start();
        ends.far.start();
        return ends;
    }

    static void sendChunks(ConnectionProbe end, int count) {
        for (int i = 0; i < count; i++) {
            end.send(numbered(i, CHUNK));
        }
    }

    static void expectNumbers(ConnectionProbe end, int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            assertEquals(i, number(end.nextFrame()), "the number in the next frame");
        }
    }

    static byte[] numbered(int number, int size) {
        return ByteBuffer.allocate(size).putInt(number).array();
    }

    static int number(byte[] frame) {
        return ByteBuffer.wrap(frame).getInt();
    }
}
