package io.dispatchery.tests.rpc;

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

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.rpc.WrongSecretException;
import io.dispatchery.api.transport.Connection;
import io.dispatchery.api.transport.Transport;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.core.rpc.Secret;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class HandshakeTest extends OnEveryWire {
    private static final byte[] ONE_CHANNEL = {1, 2, 3};

    @Test
    void wrongSecretGivesOneClearMessage() throws Exception {
        RpcNode guesser = network.node(network.transport(Map.of()), Secret.of("a guess"), Map.of());
        assertThat(failure(guesser.connect(address(server))))
                .contains("cannot connect to " + address(server), "wrong secret", "DISPATCHERY_SECRET")
                .doesNotContain("a guess", SECRET.reveal());
        assertServerHeardNothing();
    }

    @Test
    void wrongSecretHasATypeOfItsOwn() throws Exception {
        RpcNode guesser = network.node(network.transport(Map.of()), Secret.of("a guess"), Map.of());
        assertThatThrownBy(guesser.connect(address(server))::get).hasCauseInstanceOf(WrongSecretException.class);
    }

    @Test
    void secretNeverCrossesTheWire() throws Exception {
        assertThat(recordSession(network.tap(), server))
                .noneMatch(frame -> new String(frame, ISO_8859_1).contains(SECRET.reveal()));
    }

    @Test
    void nothingIsDecodedBeforeTheProof() throws Exception {
        AtomicBoolean decoded = new AtomicBoolean();
        Recorder canary = new Recorder() {
            @Override
            public MessageCodec<String> codec() {
                return MessageCodec.of((sink, message) -> {}, source -> "" + decoded.getAndSet(true));
            }
        };
        server.register("canary", canary, Runnable::run);
        Transport transport = network.transport(Map.of());
        for (int kind = 0; kind <= Stranger.KINDS; kind++) {
            Stranger stranger = new Stranger(await(transport.connect(address(server))));
            stranger.send(Stranger.frame(kind, sink -> {
                sink.writeString("canary");
                sink.writeVarLong(2_000_000_000);
            }));
            stranger.dismissal();
        }
        assertThat(decoded).isFalse();
        assertServerHeardNothing();
    }

    @Test
    void replayedSessionIsRefusedEvenOnTheSameChannel() throws Exception {
        Tap listening = network.tap();
        Tap connecting = network.tap();
        listening.channelId = ONE_CHANNEL;
        connecting.channelId = ONE_CHANNEL;
        RpcNode victim = network.node(listening, SECRET, Map.of());
        Recorder endpoint = new Recorder();
        victim.register("echo", endpoint);
        List<byte[]> session = recordSession(connecting, victim);
        assertThat(endpoint.next()).isEqualTo("an order");

        Stranger replayer = stranger(victim);
        session.forEach(replayer.connection::send);
        assertThat(replayer.dismissal()).contains("wrong secret");
        assertThat(endpoint.events).isEmpty();
    }

    @Test
    void proofRelayedToAnotherChannelIsRefused() throws Exception {
        CompletableFuture<Connection> lured = new CompletableFuture<>();
        CompletableFuture<RpcPeer> attempt =
                client.connect(network.transport(Map.of()).listen("127.0.0.1", 0, lured::complete));
        Stranger towardClient = new Stranger(await(lured));
        Stranger towardServer = stranger(server);
        towardClient.send(next(towardServer.frames));
        towardServer.send(next(towardClient.frames));
        towardClient.send(next(towardServer.frames));
        assertThat(failure(attempt)).contains("relayed");
        assertServerHeardNothing();
    }

    @Test
    void listenerThatReflectsTheProofIsRefused() throws Exception {
        CompletableFuture<Connection> lured = new CompletableFuture<>();
        CompletableFuture<RpcPeer> attempt =
                client.connect(network.transport(Map.of()).listen("127.0.0.1", 0, lured::complete));
        Stranger impostor = new Stranger(await(lured));
        impostor.send(next(stranger(server).frames));
        ByteSource response = new ByteSource(next(impostor.frames));
        response.take(5);
        response.readBytes();
        impostor.send(Stranger.frame(Stranger.WELCOME, sink -> sink.writeBytes(response.readBytes())));
        assertThat(failure(attempt)).contains("wrong secret");
    }

    @Test
    void otherVersionIsNamed() throws Exception {
        Tap tap = network.tap();
        tap.outgoing = challenge -> {
            challenge[5] = 99;
            return List.of(Stranger.sealed(challenge, 0));
        };
        assertThat(failure(client.connect(address(network.node(tap, SECRET, Map.of())))))
                .contains("version 99", "same release");
    }

    @Test
    void longFrameFromAStrangerIsRefusedUnread() throws Exception {
        Stranger stranger = stranger(server);
        stranger.send(Stranger.frame(Stranger.RESPONSE, sink -> sink.write(new byte[2_000])));
        assertThat(stranger.dismissal()).doesNotContain("wrong secret");
    }

    @Test
    void silenceEndsAtTheDeadlineOnBothSides() throws Exception {
        RpcNode impatient = network.node(Map.of("rpc.handshake.timeout", "30ms"));
        assertThat(stranger(impatient).dismissal()).contains("not proved within 30 ms");
        URI mute = network.transport(Map.of()).listen("127.0.0.1", 0, Stranger::new);
        assertThat(failure(impatient.connect(mute))).contains("not proved within 30 ms");
    }

    @Test
    void idleStrangersCannotLockOutAPeer() throws Exception {
        RpcNode narrow = network.node(Map.of("rpc.handshake.max", "2"));
        narrow.register("echo", new Recorder());
        RpcPeer early = connect(client, narrow);
        Stranger oldest = stranger(narrow);
        next(oldest.frames);
        next(stranger(narrow).frames);
        assertThat(ask(connect(client, narrow), "echo", "late")).isEqualTo("late");
        assertThat(oldest.dismissal()).contains("rpc.handshake.max");
        assertThat(ask(early, "echo", "early")).isEqualTo("early");
    }

    @Test
    void plainConnectionNeedsLeaveFromBothEnds() throws Exception {
        RpcNode strict = plain(false);
        RpcNode lenient = plain(true);
        assertThat(failure(strict.connect(address(lenient)))).contains("unencrypted", "rpc.allow-plain");
        assertThat(failure(lenient.connect(address(strict)))).contains("unencrypted", "rpc.allow-plain");
        assertThat(connect(plain(true), lenient).isConnected()).isTrue();
    }

    @Test
    void mangledHandshakesAreAllRefused() throws Exception {
        byte[] response = recordSession(network.tap(), network.node()).get(0);
        Transport transport = network.transport(Map.of());
        Random random = new Random(11);
        for (int round = wire == Network.Wire.TLS ? 10 : 200; round > 0; round--) {
            Stranger stranger = new Stranger(await(transport.connect(address(server))));
            stranger.send(DamageTest.mangle(response, random));
            assertThat(stranger.dismissal()).doesNotContain("java.lang");
        }
        assertServerHeardNothing();
    }

    private RpcNode plain(boolean allowed) throws IOException {
        Tap tap = network.tap();
        tap.privacy = Connection.Privacy.PLAIN;
        return network.node(tap, SECRET, Map.of("rpc.allow-plain", Boolean.toString(allowed)));
    }

    private Stranger stranger(RpcNode target) throws Exception {
        return new Stranger(await(network.transport(Map.of()).connect(address(target))));
    }

    /** The frames of a rightful peer that connects and sends one message. */
    private List<byte[]> recordSession(Tap tap, RpcNode target) throws Exception {
        BlockingQueue<byte[]> frames = new LinkedBlockingQueue<>();
        tap.outgoing = frame -> {
            frames.add(frame.clone());
            return List.of(frame);
        };
        text(connect(network.node(tap, SECRET, Map.of()), target), "echo").send("an order");
        return List.of(next(frames), next(frames));
    }

    private void assertServerHeardNothing() throws Exception {
        assertThat(ask(connect(client, server), "echo", "rightful")).isEqualTo("rightful");
        assertThat(echo.events).isEmpty();
    }
}
