package io.dispatchery.tests.rpc;

import static io.dispatchery.tests.rpc.Network.LONG;
import static io.dispatchery.tests.rpc.Network.ask;
import static io.dispatchery.tests.rpc.Network.await;
import static io.dispatchery.tests.rpc.Network.connect;
import static io.dispatchery.tests.rpc.Network.failure;
import static io.dispatchery.tests.rpc.Network.next;
import static io.dispatchery.tests.rpc.Network.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.util.concurrent.MoreExecutors;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpointRef;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.transport.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MessagingTest extends OnEveryWire {
    @Test
    void messagesOfEachSenderArriveInOrder() throws Exception {
        RpcEndpointRef<String> ref = text(connect(client, server), "echo");
        int count = 5_000;
        for (int sender = 0; sender < 4; sender++) {
            String prefix = sender + " ";
            new Thread(() -> {
                        for (int i = 0; i < count; i++) {
                            ref.send(prefix + i);
                        }
                    })
                    .start();
        }
        int[] expected = new int[4];
        for (int i = 0; i < 4 * count; i++) {
            String[] words = echo.next().split(" ", -1);
            assertThat(Integer.parseInt(words[1])).isEqualTo(expected[Integer.parseInt(words[0])]++);
        }
    }

    @Test
    void eachAskGetsItsOwnAnswer() throws Exception {
        RpcEndpointRef<String> ref = text(connect(client, server), "echo");
        List<CompletableFuture<String>> answers = new ArrayList<>();
        for (int i = 0; i < 2_000; i++) {
            answers.add(ref.ask("n" + i, LONG));
        }
        for (int i = 0; i < answers.size(); i++) {
            assertThat(await(answers.get(i))).isEqualTo("n" + i);
        }
    }

    @Test
    void answerMayComeLaterAndTheFirstCounts() throws Exception {
        RpcPeer peer = connect(client, server);
        CompletableFuture<String> answer = text(peer, "echo").ask("hold", Duration.ofSeconds(Long.MAX_VALUE));
        assertThat(ask(peer, "echo", "meanwhile")).isEqualTo("meanwhile");
        RpcCall<String> call = next(echo.held);
        call.reply("first");
        call.fail(new IllegalStateException("second"));
        assertThat(await(answer)).isEqualTo("first");
    }

    @Test
    void listenerCallsBackOverTheSameConnection() throws Exception {
        client.register("back", new Recorder());
        CompletableFuture<String> unused = text(connect(client, server), "echo").ask("hold", LONG);
        RpcPeer caller = next(echo.held).sender();
        assertThat(ask(caller, "back", "hello")).isEqualTo("hello");
        assertThat(client.address()).isEmpty();
        assertThat(caller.bytesReceived()).isPositive();
    }

    @Test
    void shortDeadlineRunsOutBehindALongOne() throws Exception {
        RpcPeer peer = connect(client, server);
        CompletableFuture<String> patient = text(peer, "echo").ask("hold", Duration.ofHours(1));
        CompletableFuture<String> later = text(peer, "echo").ask("hold", Duration.ofMillis(60));
        assertThat(failure(text(peer, "echo").ask("hold", Duration.ofMillis(20))))
                .contains("\"echo\"", "within 20 ms");
        assertThat(failure(later)).contains("within 60 ms");
        next(echo.held).reply("in time");
        next(echo.held).reply("too late");
        assertThat(await(patient)).isEqualTo("in time");
        assertThat(ask(peer, "echo", "next")).isEqualTo("next");
    }

    @Test
    void unknownEndpointFailsAnAskAndEndsTheConnectionOfASend() throws Exception {
        Recorder watcher = new Recorder();
        client.register("watcher", watcher);
        RpcPeer peer = connect(client, server);
        assertThat(failure(text(peer, "ecco").ask("", LONG))).contains("no endpoint \"ecco\"", "found: echo");
        assertThat(peer.isConnected()).isTrue();
        text(peer, "ecco").send("");
        assertThat(watcher.next()).contains("disconnected", "no endpoint \"ecco\"");
    }

    @Test
    void unregisteredEndpointStopsAndItsNameCanBeTakenAgainAndAgain() throws Exception {
        RpcPeer peer = connect(client, server);
        server.unregister("echo");
        assertThat(echo.next()).isEqualTo("stopped");
        assertThat(failure(text(peer, "echo").ask("", LONG))).contains("no endpoint \"echo\"");

        for (int time = 0; time < 200; time++) {
            server.register("echo", new Recorder(), Runnable::run);
            assertThat(text(peer, "echo").ask("again", LONG).get()).isEqualTo("again");
            server.unregister("echo");
        }
    }

    @Test
    void takenNameIsRefused() {
        assertThatThrownBy(() -> server.register("echo", new Recorder())).hasMessageContaining("already registered");
    }

    @Test
    void errorFailsOneAskAndTheEndpointGoesOn() throws Exception {
        class Thrower extends Recorder {
            @Override
            public void receive(String message, RpcPeer sender) {
                throw new NoClassDefFoundError(message);
            }

            @Override
            public void receiveAndReply(String message, RpcCall<String> call) throws Exception {
                if (message.equals("deep")) {
                    throw new StackOverflowError("too deep");
                }
                super.receiveAndReply(message, call);
            }
        }
        server.register("inbox", new Thrower());
        server.register("control", new Thrower(), MoreExecutors.newSequentialExecutor(Runnable::run));
        RpcPeer peer = connect(client, server);
        for (String name : List.of("inbox", "control")) {
            text(peer, name).send("Missing");
            assertThat(failure(text(peer, name).ask("deep", LONG))).contains("StackOverflowError: too deep");
            assertThat(ask(peer, name, "next")).isEqualTo("next");
        }
    }

    @Test
    void endpointThatFailedToStartSaysSo() throws Exception {
        server.register("broken", new Recorder() {
            @Override
            public void onStart() {
                throw new IllegalStateException("no licence");
            }
        });
        assertThat(failure(text(connect(client, server), "broken").ask("", LONG)))
                .contains("failed to start", "no licence");
    }

    @Test
    void unreadableAskFailsAlone() throws Exception {
        RpcPeer peer = connect(client, server);
        MessageCodec<Long> other = MessageCodec.of((sink, n) -> sink.writeVarLong(n), ByteSource::readVarLong);
        assertThat(failure(peer.endpoint("echo", other).ask(2_000_000_000L, LONG)))
                .contains("cannot read a message");
        assertThat(ask(peer, "echo", "next")).isEqualTo("next");
    }

    @Test
    void controlEndpointRunsOnlyThroughItsExecutor() throws Exception {
        BlockingQueue<Runnable> calls = new LinkedBlockingQueue<>();
        Recorder control = new Recorder() {
            @Override
            public void onStart() {
                events.add("started");
            }
        };
        server.register("control", control, calls::add);
        RpcPeer peer = connect(client, server);
        text(peer, "control").send("hello");
        peer.disconnect("done");
        List<Runnable> waiting = new ArrayList<>(List.of(next(calls), next(calls), next(calls)));
        server.close();
        waiting.add(next(calls));
        assertThat(control.events).isEmpty();
        waiting.forEach(Runnable::run);
        assertThat(control.events).containsExactly("started", "hello", "disconnected: done", "stopped");
    }

    @Test
    void nodeReachesItsOwnEndpoints() throws Exception {
        text(server.self(), "echo").send("note");
        assertThat(echo.next()).isEqualTo("note");
        assertThat(ask(server.self(), "echo", "me")).isEqualTo("me");
        assertThatThrownBy(() -> text(server.self(), "ecco").send("")).isInstanceOf(RpcException.class);
    }

    @Test
    @Tag("large")
    void messageOfTwoBillionBytesArrives() throws Exception {
        assumeTrue(Runtime.getRuntime().maxMemory() > 5_500_000_000L, "needs a heap of 6 GB");
        MessageCodec<String> padded = MessageCodec.of(
                (sink, text) -> {
                    int at = sink.extend(2_000_000_000);
                    sink.array()[at + 1_999_999_999] = (byte) text.charAt(0);
                },
                source -> Character.toString(source.array()[source.take(2_000_000_000) + 1_999_999_999]));
        Recorder receiver = new Recorder() {
            @Override
            public MessageCodec<String> codec() {
                return padded;
            }
        };
        server.register("padded", receiver);
        connect(client, server).endpoint("padded", padded).send("z");
        assertThat(receiver.next()).isEqualTo("z");
    }

    @Test
    void messagesAroundAndAboveTheFrameLimitArriveWhole() throws Exception {
        RpcPeer peer = connect(client, server);
        Random random = new Random(1);
        // An ask to "echo" has 14 bytes of headers and its reply 9.
        for (int spare : new int[] {15, 14, 13, 9, 8, -9_000_000}) {
            byte[] bytes = new byte[Connection.MAX_FRAME_BYTES - spare];
            for (int i = 0; i < bytes.length; i += 7) {
                bytes[i] = (byte) random.nextInt(128);
            }
            byte[] answer = await(peer.endpoint("echo", MessageCodec.bytes()).ask(bytes, LONG));
            assertThat(Arrays.mismatch(answer, bytes)).isEqualTo(-1);
        }
    }
}
