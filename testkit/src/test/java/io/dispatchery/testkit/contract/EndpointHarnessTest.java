package io.dispatchery.testkit.contract;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.rpc.RpcPeer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EndpointHarnessTest {
    @TempDir
    Path directory;

    private final List<String> calls = new CopyOnWriteArrayList<>();

    @Test
    void soundEndpointIsTakenThroughItsLife() throws Exception {
        exercise("none");
        assertThat(calls).containsExactly("onStart", "receive", "onDisconnected", "onStop");
    }

    @ParameterizedTest
    @CsvSource({
        "onStart, onStart threw",
        "receive, receive threw",
        "onDisconnected, onDisconnected threw",
        "onStop, onStop threw",
        "codec, left bytes unread",
        "stuck, interrupt"
    })
    void flawFailsTheTest(String flaw, String complaint) {
        assertThatThrownBy(() -> exercise(flaw))
                .isInstanceOf(AssertionError.class)
                .message()
                .containsIgnoringCase(complaint);
    }

    @Test
    void endpointThatDialsAnotherHarnessReachesThatOne() throws Exception {
        TestContext context = TestContext.of(directory, Map.of());
        Flawed dialler = new Flawed("none");
        Flawed dialled = new Flawed("none");
        dialled.answer = "from the other";
        try (EndpointHarness first = EndpointHarness.start(dialler, context);
                EndpointHarness second = EndpointHarness.start(dialled, context)) {
            RpcPeer peer = dialler.rpc.connect(second.address()).get(30, SECONDS);
            assertThat(peer.endpoint("flawed", MessageCodec.text())
                            .ask("ping", Duration.ofSeconds(30))
                            .get(30, SECONDS))
                    .isEqualTo("from the other");
            assertThat(first.address()).isNotEqualTo(second.address());
        }
    }

    private void exercise(String flaw) throws Exception {
        try (EndpointHarness harness = EndpointHarness.start(new Flawed(flaw), TestContext.of(directory, Map.of()))) {
            RpcPeer peer = harness.connect();
            var endpoint = peer.endpoint("flawed", MessageCodec.text());
            endpoint.send("note");
            assertThat(endpoint.ask("ping", Duration.ofSeconds(30)).get(30, SECONDS))
                    .isEqualTo("pong");
            harness.disconnect(peer);
        }
    }

    private final class Flawed implements RpcEndpoint.Provider, RpcEndpoint<String> {
        private final String flaw;
        private String answer = "pong";
        private RpcEnv rpc;

        Flawed(String flaw) {
            this.flaw = flaw;
        }

        private void note(String method) {
            calls.add(method);
            if (method.equals(flaw)) {
                throw new IllegalStateException("planted");
            }
        }

        @Override
        public String name() {
            return "flawed";
        }

        @Override
        public Side side() {
            return Side.DRIVER;
        }

        @Override
        public RpcEndpoint<?> create(Context context) {
            rpc = context.rpc();
            return this;
        }

        @Override
        public MessageCodec<String> codec() {
            return flaw.equals("codec")
                    ? MessageCodec.of(ByteSink::writeString, source -> "length " + source.readCount())
                    : MessageCodec.text();
        }

        @Override
        public void onStart() {
            note("onStart");
        }

        @Override
        public void receive(String message, RpcPeer sender) {
            note("receive");
        }

        @Override
        public void receiveAndReply(String message, RpcCall<String> call) {
            call.reply(answer);
        }

        @Override
        public void onDisconnected(RpcPeer peer, String reason) {
            note("onDisconnected");
        }

        @Override
        public void onStop() throws InterruptedException {
            note("onStop");
            if (flaw.equals("stuck")) {
                new CountDownLatch(1).await();
            }
        }
    }
}
