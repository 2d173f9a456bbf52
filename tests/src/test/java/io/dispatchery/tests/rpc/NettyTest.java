package io.dispatchery.tests.rpc;

import static io.dispatchery.tests.rpc.Network.LONG;
import static io.dispatchery.tests.rpc.Network.SECRET;
import static io.dispatchery.tests.rpc.Network.address;
import static io.dispatchery.tests.rpc.Network.ask;
import static io.dispatchery.tests.rpc.Network.await;
import static io.dispatchery.tests.rpc.Network.connect;
import static io.dispatchery.tests.rpc.Network.failure;
import static io.dispatchery.tests.rpc.Network.next;
import static io.dispatchery.tests.rpc.Network.text;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.transport.Connection;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.tests.support.Processes;
import io.dispatchery.tests.support.Proxy;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.Security;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NettyTest {
    private final Network network = new Network(Network.Wire.TCP);
    private final Recorder echo = new Recorder();

    @AfterEach
    void closeNetwork() throws Exception {
        network.close();
    }

    @Test
    void takenPortIsNamed() throws Exception {
        int port = address(network.node()).getPort();
        assertThatThrownBy(() -> network.node().listen("127.0.0.1", port))
                .isInstanceOf(DispatcheryException.class)
                .hasMessageContainingAll("127.0.0.1", "port " + port, "in use");
    }

    @Test
    void failureAfterThePortWasBoundIsLoggedWithItsCause() throws Exception {
        Process process = Processes.java(WithoutEllipticCurves.class);
        try {
            assertThat(new String(process.getInputStream().readAllBytes(), ISO_8859_1))
                    .contains("cannot accept connections at netty://127.0.0.1:", "NoSuchAlgorithmException");
        } finally {
            process.destroyForcibly();
        }
    }

    /** Listens in a JVM that cannot make a TLS key, until the port has closed. */
    static final class WithoutEllipticCurves {
        public static void main(String[] arguments) throws Exception {
            Security.removeProvider("SunEC");
            try (Network network = new Network(Network.Wire.TLS)) {
                failure(network.node().connect(address(network.node())));
            }
        }
    }

    @Test
    void addressWithoutAPortIsExplained() throws Exception {
        assertThat(failure(network.node().connect(URI.create("netty://127.0.0.1"))))
                .contains("netty://HOST:PORT");
    }

    @Test
    void eitherEndCanAskForTls() throws Exception {
        assertThat(privacy(Map.of(), Map.of())).isEqualTo(Connection.Privacy.MACHINE_LOCAL);
        assertThat(privacy(Proxy.SETTINGS, Map.of())).isEqualTo(Connection.Privacy.ENCRYPTED);
        assertThat(privacy(Map.of(), Proxy.SETTINGS)).isEqualTo(Connection.Privacy.ENCRYPTED);
    }

    @Test
    void tlsHidesTheData() throws Exception {
        Proxy proxy = proxy(Proxy.SETTINGS);
        ByteArrayOutputStream link = proxy.record();
        String data = "a known string ".repeat(100);
        assertThat(ask(await(network.node().connect(proxy.address())), "echo", data))
                .isEqualTo(data);
        assertThat(link.toString(ISO_8859_1)).hasSizeGreaterThan(3_000).doesNotContain("known", "echo");
    }

    @Test
    void olderTlsIsRefused() throws Exception {
        SSLSocket socket = network.own((SSLSocket)
                SSLContext.getDefault().getSocketFactory().createSocket(greetForTls(server(Map.of())), null, 0, true));
        socket.setEnabledProtocols(new String[] {"TLSv1.2"});
        assertThatThrownBy(socket::startHandshake).hasMessageContaining("protocol_version");
    }

    @Test
    void plainRelayOnLoopbackIsRefused() throws Exception {
        assertThat(failure(network.node().connect(proxy(Map.of()).address()))).contains("relayed");
    }

    @Test
    void channelIdentityHoldsTheListenersCertificate() throws Exception {
        Tap tap = network.tap();
        connect(network.node(tap, SECRET, Map.of()), server(Proxy.SETTINGS));
        ByteSource id = new ByteSource(tap.latest.channelId());
        assertThat(id.readString()).isEqualTo("tls");
        id.take(26);
        X509Certificate certificate = (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(id.readBytes()));
        certificate.verify(certificate.getPublicKey());
        certificate.checkValidity();
    }

    @Test
    void flippedByteAndCutLinkFailTheAsk() throws Exception {
        Proxy proxy = proxy(Proxy.SETTINGS);
        RpcNode client = network.node();
        RpcPeer flipped = await(client.connect(proxy.address()));
        proxy.flipByte(Proxy.Direction.TO_TARGET);
        assertThat(failure(text(flipped, "echo").ask("hello", LONG))).contains("connection");
        assertThat(echo.next()).contains("disconnected", "SSL");

        proxy.delay(Duration.ofMillis(2));
        CompletableFuture<String> waiting =
                text(await(client.connect(proxy.address())), "echo").ask("hold", LONG);
        next(echo.held);
        proxy.cut();
        assertThat(failure(waiting)).contains("connection");
    }

    @Test
    void swallowedAnswerEndsAtTheDeadline() throws Exception {
        Proxy proxy = proxy(Proxy.SETTINGS);
        RpcPeer peer = await(network.node().connect(proxy.address()));
        proxy.swallow(Proxy.Direction.FROM_TARGET);
        assertThat(failure(text(peer, "echo").ask("hello", Duration.ofMillis(50))))
                .contains("no answer");
        proxy.heal();
        proxy.cut();
    }

    @Test
    void usersKeyStoreIsUsedAndTrustStoreIsEnforced(@TempDir Path directory) throws Exception {
        String store = KeyStores.make(directory, "letmein");
        RpcNode vouched = server(Map.of("tls.keystore", store, "tls.password", "letmein"));
        RpcNode picky =
                network.node(Map.of("tls.truststore", store, "tls.password", "letmein", "tls.loopback", "true"));
        assertThat(ask(connect(picky, vouched), "echo", "hello")).isEqualTo("hello");
        assertThat(failure(picky.connect(address(network.node())))).contains("TLS failed");
        assertThatThrownBy(() -> network.node(Map.of("tls.keystore", store, "tls.password", "a guess")))
                .isInstanceOf(DispatcheryException.class)
                .hasMessageContainingAll(store, "tls.password")
                .hasMessageNotContaining("a guess");
    }

    @Test
    void foreignServerIsNamedAsSuch() throws Exception {
        ServerSocket foreign = network.own(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        CompletableFuture<RpcPeer> attempt =
                network.node().connect(URI.create("netty://127.0.0.1:" + foreign.getLocalPort()));
        network.own(foreign.accept()).getOutputStream().write("HTTP/1.1 400 Bad Request\r\n".getBytes(ISO_8859_1));
        assertThat(failure(attempt)).contains("does not speak");
    }

    @Test
    void silentSocketIsClosedAtTheDeadline() throws Exception {
        Socket socket = socket(server(Map.of("netty.connect.timeout", "30ms")));
        assertThat(socket.getInputStream().readAllBytes().length).isLessThanOrEqualTo(13);
    }

    @Test
    void oneSilentSocketTooManyEndsTheOldest() throws Exception {
        RpcNode server = server(Map.of("netty.connect.timeout", "1h"));
        Socket oldest = socket(server);
        for (int i = 0; i < 1024; i++) {
            socket(server);
        }
        awaitEnd(oldest);
        assertThat(ask(connect(network.node(), server), "echo", "hello")).isEqualTo("hello");
    }

    @Test
    void dismissedStrangersCannotKeepTheirSocketsWithoutLimit() throws Exception {
        RpcNode server = server(Map.of("netty.threads", "1"));
        List<Socket> dismissed = new ArrayList<>();
        for (int i = 0; i < 1030; i++) {
            Socket socket = socket(server);
            socket.getOutputStream().write(Arrays.copyOf(greeting(false), 17));
            awaitEnd(socket);
            dismissed.add(socket);
        }
        // Only a socket that is fully closed resets its writer.
        assertThatThrownBy(() -> {
                    for (int i = 0; i < 100_000; i++) {
                        dismissed.get(0).getOutputStream().write(0);
                    }
                })
                .isInstanceOf(IOException.class);
    }

    @Test
    void hugeDeclaredFrameEndsTheConnection() throws Exception {
        Socket socket = socket(server(Map.of()));
        socket.getOutputStream().write(greeting(false));
        socket.getOutputStream()
                .write(ByteBuffer.allocate(4).putInt(2_000_000_000).array());
        awaitEnd(socket);
    }

    @Test
    void randomBytesHarmNoOtherPeer() throws Exception {
        RpcNode server = server(Map.of());
        RpcPeer bystander = connect(network.node(), server);
        Random random = new Random(3);
        for (int round = 0; round < 200; round++) {
            ByteBuffer bytes = ByteBuffer.allocate(17 + random.nextInt(600));
            random.nextBytes(bytes.array());
            switch (round % 4) {
                case 1 -> bytes.put(greeting(false));
                case 2 -> bytes.put(greeting(false)).putInt(bytes.remaining() - 4);
                case 3 -> bytes.put(greeting(true)).put(new byte[] {22, 3, 3, 0});
                default -> {}
            }
            try (Socket socket = socket(server)) {
                socket.getOutputStream().write(bytes.array());
                if (round % 4 == 3) {
                    // It may be the start of a longer record.
                    socket.shutdownOutput();
                }
                awaitEnd(socket);
            }
        }
        assertThat(ask(bystander, "echo", "unharmed")).isEqualTo("unharmed");
        assertThat(echo.events).isEmpty();
    }

    private static void awaitEnd(Socket socket) {
        // A reset is an end too.
        assertThat(catchThrowable(() -> socket.getInputStream().readAllBytes()) instanceof SocketTimeoutException)
                .isFalse();
    }

    private Socket socket(RpcNode server) throws IOException {
        Socket socket = network.own(
                new Socket(InetAddress.getLoopbackAddress(), address(server).getPort()));
        socket.setSoTimeout(20_000);
        return socket;
    }

    private Socket greetForTls(RpcNode server) throws IOException {
        Socket socket = socket(server);
        socket.getOutputStream().write(greeting(true));
        assertThat(socket.getInputStream().readNBytes(13)).hasSize(13);
        return socket;
    }

    private static byte[] greeting(boolean tls) {
        return ByteBuffer.allocate(13)
                .put("DSP1".getBytes(ISO_8859_1))
                .put((byte) (tls ? 1 : 0))
                .array();
    }

    private RpcNode server(Map<String, String> settings) throws IOException {
        RpcNode server = network.node(settings);
        server.register("echo", echo);
        return server;
    }

    private Proxy proxy(Map<String, String> serverSettings) throws IOException {
        return network.own(new Proxy(address(server(serverSettings))));
    }

    private Connection.Privacy privacy(Map<String, String> listening, Map<String, String> connecting) throws Exception {
        return await(network.transport(connecting).connect(address(network.node(listening))))
                .privacy();
    }
}
