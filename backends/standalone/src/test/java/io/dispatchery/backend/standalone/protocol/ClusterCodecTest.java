package io.dispatchery.backend.standalone.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ApplicationStatus;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ClusterStatus;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.Done;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorEnded;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorPlaced;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorQueued;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.Heartbeat;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.KillExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.LaunchExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.LogTail;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RegisterApplication;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RegisterWorker;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.Registered;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RequestExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RequestLog;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RequestStatus;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.UnregisterApplication;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.WorkerDraining;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.WorkerStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The backend's contract suite needs a Master and a Worker, and so runs in their module. */
class ClusterCodecTest {
    private static final ExecutorKey KEY = new ExecutorKey("app", "7");
    private static final Booking BOOKING = new Booking(KEY, 2, 5L << 30);
    private static final WorkerOffer OFFER = new WorkerOffer("worker", "netty://127.0.0.1:1", 8, 9L << 30);
    private static final ExecutorEnded ENDED = new ExecutorEnded(KEY, ExitCause.preempted("taken back"));
    private static final Command COMMAND = new Command(
            List.of("-Da=b c"),
            List.of("extra.jar"),
            "Main",
            List.of("--id", "7"),
            Map.of("A", "é"),
            Map.of("SECRET", "hush"));
    private static final ApplicationDescription APPLICATION =
            new ApplicationDescription("app", "name", 6, 2, 5L << 30, COMMAND, "console", "logs", "gzip");

    private static final List<ClusterMessage> MESSAGES = List.of(
            new RegisterWorker(OFFER, true, List.of(BOOKING), List.of(ENDED)),
            new RegisterApplication(APPLICATION, Map.of("7", "worker", "8", "")),
            new Registered(Duration.ofSeconds(3)),
            new Heartbeat(),
            new Done(),
            new UnregisterApplication(),
            new WorkerDraining(),
            new RequestExecutor("7", List.of("worker")),
            new LaunchExecutor(BOOKING, COMMAND),
            new KillExecutor(KEY),
            new ExecutorQueued("7", "no room"),
            new ExecutorPlaced("7", "worker"),
            ENDED,
            new RequestStatus(),
            new ClusterStatus(
                    List.of(new WorkerStatus(OFFER, true, false, List.of(BOOKING))),
                    List.of(new ApplicationStatus(APPLICATION, true, 3))),
            new RequestLog("app@7"),
            new LogTail("the end"));

    @Test
    void everyKindOfMessageArrivesAsItWasSent() throws Exception {
        assertThat(MESSAGES)
                .<Class<?>>map(Object::getClass)
                .containsExactlyInAnyOrder(ClusterMessage.class.getPermittedSubclasses());
        for (ClusterMessage message : MESSAGES) {
            ByteSink sink = new ByteSink();
            ClusterCodec.INSTANCE.write(message, sink);
            assertThat(ClusterCodec.INSTANCE.read(new ByteSource(sink.toByteArray())))
                    .isEqualTo(message);
        }
    }
}
