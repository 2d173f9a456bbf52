package io.dispatchery.tests.standalone;

import static io.dispatchery.tests.standalone.Site.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.rpc.RpcEndpointRef;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.transport.Connection;
import io.dispatchery.api.transport.Transport;
import io.dispatchery.backend.standalone.protocol.ApplicationDescription;
import io.dispatchery.backend.standalone.protocol.Booking;
import io.dispatchery.backend.standalone.protocol.ClusterCodec;
import io.dispatchery.backend.standalone.protocol.ClusterMessage;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ClusterStatus;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorEnded;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.Heartbeat;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.KillExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.LaunchExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RegisterApplication;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RegisterWorker;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RequestExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RequestLog;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RequestStatus;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.UnregisterApplication;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.WorkerDraining;
import io.dispatchery.backend.standalone.protocol.Command;
import io.dispatchery.backend.standalone.protocol.ExecutorKey;
import io.dispatchery.backend.standalone.protocol.WorkerOffer;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.core.rpc.Secret;
import io.dispatchery.standalone.Operator;
import io.dispatchery.standalone.worker.Worker;
import io.dispatchery.tests.rpc.Tap;
import io.dispatchery.transport.netty.NettyTransportProvider;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AccessTest extends OnASite {
    private Worker worker;
    private IdleApplication application;

    @BeforeEach
    void startCluster() throws Exception {
        site.startMaster();
        worker = site.startWorker(2, "scratch.dir=" + site.directory.resolve("a/b"));
        application = new IdleApplication(site, "app").ask("1");
        eventually(() -> assertThat(log("app@1")).isEqualTo("idle 1 at " + worker.url() + "\n"));
    }

    private String log(String name) throws InterruptedException {
        return site.operator().log(URI.create(worker.url() + "/" + name));
    }

    private Transport transport() {
        return site.teardown.add(new NettyTransportProvider().create(application));
    }

    private RpcNode member(Transport transport) {
        return site.teardown.add(new RpcNode(transport, Secret.of(Site.SECRET), application.settings()));
    }

    private RpcEndpointRef<ClusterMessage> connectToWorker() throws Exception {
        return member(transport())
                .connect(worker.url())
                .get()
                .endpoint(ClusterMessage.WORKER_ENDPOINT, ClusterCodec.INSTANCE);
    }

    private List<ClusterMessage> requests() {
        Command command = new Command(List.of(), List.of(), "Intruder", List.of(), Map.of(), Map.of());
        ExecutorKey key = new ExecutorKey("app", "1");
        return List.of(
                new RegisterWorker(new WorkerOffer("intruder", "", 1, 1), false, List.of(), List.of()),
                new RegisterApplication(
                        new ApplicationDescription("intruder", "", 0, 1, 1, command, "", "", ""), Map.of("1", "")),
                new Heartbeat(),
                new UnregisterApplication(),
                new WorkerDraining(),
                new RequestExecutor("2", List.of()),
                new LaunchExecutor(new Booking(new ExecutorKey("intruder", "1"), 1, 1), command),
                new KillExecutor(key),
                new ExecutorEnded(key, ExitCause.failed("")),
                new RequestStatus(),
                new RequestLog("app@1"));
    }

    @Test
    void portsAreOnLoopbackByDefault() {
        assertThat(List.of(site.url, worker.url()))
                .allMatch(url -> url.getHost().equals("127.0.0.1"));
    }

    @Test
    void wrongSecretGetsNowhere() throws Exception {
        ClusterStatus before = site.status();
        String guess = "standalone.secret.file=" + Files.writeString(site.directory.resolve("guess"), "a guess");

        assertThatThrownBy(() -> site.startApplication(guess)).hasMessageContaining("DISPATCHERY_CLUSTER_SECRET");
        assertThatThrownBy(() -> site.startWorker(1, guess)).hasMessageContaining("another secret");
        try (Operator guesser = new Operator(Settings.of(site.settings(guess)), Site.LOADER)) {
            assertThatThrownBy(() -> guesser.log(URI.create(worker.url() + "/app@1")))
                    .hasMessageContaining("wrong secret");
        }
        assertThat(site.status()).isEqualTo(before);
    }

    /** The frames of a member's whole session, sent again with its proof of the secret and without. */
    @Test
    void noMessageCountsWithNoProofOrAReplayedOne() throws Exception {
        ClusterStatus before = site.status();
        Transport transport = transport();
        for (URI target : List.of(site.url, worker.url())) {
            List<byte[]> session = record(target);
            for (List<byte[]> frames : List.of(session, session.subList(1, session.size()))) {
                Connection connection = transport.connect(target).get();
                CompletableFuture<Void> closed = new CompletableFuture<>();
                connection.start(new Connection.Receiver() {
                    @Override
                    public void onFrame(byte[] frame) {}

                    @Override
                    public void onWritable() {}

                    @Override
                    public void onClosed(Throwable cause) {
                        closed.complete(null);
                    }
                });
                frames.forEach(frame -> connection.send(frame.clone()));
                closed.get();
            }
        }
        assertThat(site.status()).isEqualTo(before);
    }

    /** The proof is for the real target. The requests that follow it are held back, and so have had no effect yet. */
    private List<byte[]> record(URI target) throws Exception {
        List<byte[]> frames = new CopyOnWriteArrayList<>();
        Tap tap = new Tap(transport());
        tap.outgoing = frame -> {
            frames.add(frame.clone());
            return List.of(frame);
        };
        RpcPeer peer = member(tap).connect(target).get();
        tap.outgoing = frame -> {
            frames.add(frame.clone());
            return List.of();
        };
        String name = target.equals(site.url) ? ClusterMessage.MASTER_ENDPOINT : ClusterMessage.WORKER_ENDPOINT;
        for (ClusterMessage request : requests()) {
            peer.endpoint(name, ClusterCodec.INSTANCE).send(request);
            var unused = peer.endpoint(name, ClusterCodec.INSTANCE).ask(request, Site.PATIENCE);
        }
        eventually(() -> assertThat(frames).hasSizeGreaterThan(2 * requests().size()));
        return frames;
    }

    @Test
    void workerTakesOrdersOnlyFromItsMaster() throws Exception {
        RpcEndpointRef<ClusterMessage> direct = connectToWorker();

        requests().forEach(direct::send);

        assertThatThrownBy(() ->
                        direct.ask(new RequestLog("intruder@1"), Site.PATIENCE).get())
                .hasMessageContaining("no such log");
        assertThat(site.booked()).containsExactly("app/1");
    }

    @Test
    void statusHoldsNoSecret() throws Exception {
        ByteSink bytes = new ByteSink();
        ClusterCodec.INSTANCE.write(site.status(), bytes);

        assertThat(new String(bytes.toByteArray(), ISO_8859_1)).contains("app").doesNotContain("the-secret-of");
    }

    @Test
    void namesFromPeersLeadToNoFile() throws Exception {
        Path canary = Files.writeString(site.directory.resolve("canary"), "untouched");
        String climb = "../../../canary";
        IdleApplication climber = new IdleApplication(site, climb, "application.name=" + climb).ask("../" + climb);
        String ownLog = new ExecutorKey(climb, "../" + climb).logName();
        eventually(() -> assertThat(log(ownLog)).startsWith("idle ../"));
        RpcEndpointRef<ClusterMessage> direct = connectToWorker();

        for (String path : List.of(canary.toString(), "../canary", "../../canary", climb, "app@1/../../" + climb)) {
            for (String name : List.of(path, path.replace("/", "%2F"), path.replace("/", "%252F"))) {
                assertThatThrownBy(() ->
                                direct.ask(new RequestLog(name), Site.PATIENCE).get())
                        .hasMessageContaining("no such log");
            }
        }
        climber.backend.close();

        assertThat(log(ownLog)).as("kept after the end").startsWith("idle ../");
        assertThat(canary).hasContent("untouched");
    }

    @Test
    void damagedMessageIsRefusedAsMalformed() {
        Random random = new Random(6);
        for (ClusterMessage message : requests()) {
            ByteSink sink = new ByteSink();
            ClusterCodec.INSTANCE.write(message, sink);
            assertThat(ClusterCodec.INSTANCE.read(new ByteSource(sink.toByteArray())))
                    .isEqualTo(message);
            for (int i = 0; i < 500; i++) {
                byte[] damaged = sink.toByteArray();
                damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
                Throwable thrown = catchThrowable(() -> ClusterCodec.INSTANCE.read(new ByteSource(damaged)));
                assertThat(thrown == null || thrown instanceof MalformedBytesException)
                        .as("%s", thrown)
                        .isTrue();
            }
        }
    }
}
