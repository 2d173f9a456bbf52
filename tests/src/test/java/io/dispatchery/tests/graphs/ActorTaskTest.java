package io.dispatchery.tests.graphs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.task.result.ActorTask;
import io.dispatchery.task.result.CallReport;
import io.dispatchery.task.result.ValueFunction;
import io.dispatchery.tests.support.Gate;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The executor's side of an actor, given batches that a client would send only by chance. */
class ActorTaskTest implements RpcEndpoint<CallReport> {
    @AutoClose
    private final Dispatchery cluster = Dispatchery.builder().start();

    private final Driver driver = cluster.driver();
    private final CompletableFuture<CallReport> reported = new CompletableFuture<>();
    private ActorTask.Address object;

    @Override
    public MessageCodec<CallReport> codec() {
        return CallReport.CODEC;
    }

    @Override
    public void receiveAndReply(CallReport report, RpcCall<CallReport> call) {
        reported.complete(report);
        call.reply(report);
    }

    /** The object waits at each gate that it is sent. */
    @BeforeEach
    void makeObject() throws Exception {
        driver.rpc().register(CallReport.ENDPOINT, this);
        ValueFunction constructor = none -> (ValueFunction) arguments -> {
            if (arguments.get(0) instanceof Gate gate) {
                gate.await();
            }
            return null;
        };
        Stage stage =
                ActorTask.create(driver.serializer().serialize(constructor)).asResident(reason -> {});
        driver.retain(stage);
        object = ActorTask.Address.of(run(stage).get());
    }

    private CompletableFuture<byte[]> run(Stage stage) {
        return driver.submit(JobSpec.of(stage))
                .toCompletableFuture()
                .thenApply(result -> result.results().get(0));
    }

    private Future<CallReport> send(long batch, Object... messages) {
        List<ActorTask.Call> calls = Stream.of(messages)
                .map(message -> new ActorTask.Call(driver.serializer().serialize(message), null))
                .toList();
        return run(ActorTask.calls(object, batch, calls))
                .thenApply(result -> CallReport.CODEC.read(new ByteSource(result)));
    }

    @Test
    void slowCallIsAnnouncedAndIsTheLastOfItsBatch(@TempDir Path directory) throws Exception {
        Gate gate = Gate.in(directory, "gate");
        Future<CallReport> end = send(0, gate, "never");
        assertThat(reported.get().results()).isEmpty();
        gate.open();

        assertThat(end.get().results()).hasSize(1);
        assertThat(end.get().brief()).isFalse();
    }

    @Test
    void batchRunsNeitherTwiceNorAfterALaterOne() throws Exception {
        assertThat(send(5, "call").get().results()).hasSize(1);
        assertThatThrownBy(send(5, "call")::get).hasMessageContaining("is not repeated");
        assertThatThrownBy(send(4, "call")::get).hasMessageContaining("is not repeated");
    }
}
