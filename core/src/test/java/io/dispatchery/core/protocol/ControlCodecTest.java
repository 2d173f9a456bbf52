package io.dispatchery.core.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.core.block.Holder;
import io.dispatchery.core.block.Locations;
import io.dispatchery.core.block.LostInput;
import io.dispatchery.core.protocol.Message.Acknowledge;
import io.dispatchery.core.protocol.Message.Batch;
import io.dispatchery.core.protocol.Message.BlocksCopied;
import io.dispatchery.core.protocol.Message.CopyBlocks;
import io.dispatchery.core.protocol.Message.DefineGang;
import io.dispatchery.core.protocol.Message.DefineLocations;
import io.dispatchery.core.protocol.Message.DefineStage;
import io.dispatchery.core.protocol.Message.Draining;
import io.dispatchery.core.protocol.Message.DriverProperties;
import io.dispatchery.core.protocol.Message.Heartbeat;
import io.dispatchery.core.protocol.Message.KillTask;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.Overdue;
import io.dispatchery.core.protocol.Message.RecallTask;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import io.dispatchery.core.protocol.Message.RegisterExecutorFailed;
import io.dispatchery.core.protocol.Message.RegisterOtherVersion;
import io.dispatchery.core.protocol.Message.RegisteredExecutor;
import io.dispatchery.core.protocol.Message.ReleaseBlocks;
import io.dispatchery.core.protocol.Message.ReleaseBroadcast;
import io.dispatchery.core.protocol.Message.ReleaseLoader;
import io.dispatchery.core.protocol.Message.ReleaseStage;
import io.dispatchery.core.protocol.Message.RemoveBlock;
import io.dispatchery.core.protocol.Message.RetrieveProperties;
import io.dispatchery.core.protocol.Message.RoundTrip;
import io.dispatchery.core.protocol.Message.StatusUpdate;
import io.dispatchery.core.protocol.Message.StopExecutor;
import io.dispatchery.core.protocol.Message.Suspension;
import io.dispatchery.core.protocol.Message.TaskStarted;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ControlCodecTest {
    private static final byte[] BYTES = {1, 2, 3};
    private static final BlockId BLOCK = new BlockId(3, 1L << 40);
    private static final Holder HOLDER = new Holder("é", "tcp://host:1");
    private static final Measurements METRICS = new Measurements(Map.of(Metric.BYTES_IN, 9L), Map.of("own", -1L));
    private static final Map<Integer, Locations> INPUTS =
            Map.of(2, new Locations(1, 7, List.of(HOLDER), new int[] {0, -1, -2, -3}, new long[] {1, 2, 3, 4}));
    private static final List<Message> SAMPLES = List.of(
            new RetrieveProperties(),
            new DriverProperties("app", Map.of("a", "b")),
            new RegisterExecutor(
                    new ExecutorInfo("1", "h", "a", 2, 3, 4, Map.of("gpu", List.of("0")), Map.of("z", "a"), "log"),
                    -5,
                    Map.of("kind", 2),
                    true),
            new RegisterOtherVersion(99),
            new RegisteredExecutor("host", true),
            new RegisterExecutorFailed("no"),
            new StatusUpdate(List.of(
                    new Outcome(
                            1,
                            new Ending.Succeeded(BYTES, true, -7, List.of(new JobResult.Update(1, BYTES))),
                            5,
                            METRICS),
                    Outcome.unstarted(2, 1, new Ending.Succeeded(BYTES, false, 0, List.of())),
                    Outcome.unstarted(2, 1, new Ending.Succeeded((byte[]) null, true, 0, List.of())),
                    Outcome.unstarted(3, 1, new Ending.Failed("s", "t", BYTES, true)),
                    Outcome.unstarted(4, 1, new Ending.InputLost(new LostInput(1, 2, 3, true, "why"))),
                    Outcome.unstarted(5, 1, new Ending.Killed()),
                    Outcome.unstarted(6, 3, new Ending.Returned()),
                    new Outcome(
                            9,
                            2,
                            new Ending.Succeeded(new byte[][] {BYTES, {}}, false, 0, List.of()),
                            5,
                            Measurements.NONE))),
            new Heartbeat(1, Map.of(2L, METRICS)),
            new RoundTrip(40_000_000),
            new Message.Stack(1, 2, "running", List.of("a", "b")),
            new Message.Profile(1, Map.of(List.of("a", "b"), 3)),
            new Draining(1),
            new BlocksCopied("1", List.of(BLOCK)),
            new Batch(List.of(new Acknowledge(), new KillTask(1))),
            new RecallTask(2),
            new TaskStarted(3),
            new ReleaseLoader(8),
            new DefineStage(1, 7, "kind", BYTES, 2, 3, 4, 5, true),
            new Message.ReleaseResident(3),
            new DefineLocations(9, INPUTS),
            new DefineGang(3, List.of(new GangHost("1", "host", "tcp://host:1", 2))),
            new LaunchTask(
                    9,
                    Map.of("request", "7"),
                    1,
                    2,
                    3,
                    1,
                    5,
                    List.of(BYTES),
                    INPUTS,
                    Map.of("gpu", List.of("0")),
                    6,
                    false,
                    true),
            new KillTask(1),
            new Overdue(4),
            new Suspension(4, true),
            new Acknowledge(),
            new ReleaseStage(1),
            new ReleaseBlocks(1),
            new RemoveBlock(BLOCK),
            new CopyBlocks(HOLDER, List.of(BLOCK)),
            new ReleaseBroadcast(1),
            new StopExecutor("why", true));

    private static byte[] encode(Message message) {
        ByteSink sink = new ByteSink();
        ControlCodec.INSTANCE.write(message, sink);
        return sink.toByteArray();
    }

    private static Message decode(byte[] bytes) {
        return ControlCodec.INSTANCE.read(new ByteSource(bytes));
    }

    @Test
    void everyKindOfMessageArrivesWhole() {
        assertThat(SAMPLES).hasSameSizeAs(Message.class.getPermittedSubclasses());
        for (Message message : SAMPLES) {
            assertThat(decode(encode(message)))
                    .usingRecursiveComparison()
                    .withStrictTypeChecking()
                    .isEqualTo(message);
        }
    }

    @Test
    void damagedBytesAreRefusedOrReadAsSomeMessageAndNothingWorse() {
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 50_000; round++) {
            byte[] whole = encode(SAMPLES.get(random.nextInt(SAMPLES.size())));
            byte[] damaged = Arrays.copyOf(whole, 1 + random.nextInt(whole.length + 8));
            int at = random.nextInt(damaged.length);
            Arrays.fill(damaged, at, Math.min(damaged.length, at + 1 + random.nextInt(4)), (byte) random.nextInt());
            try {
                assertThat(decode(damaged)).isNotNull();
            } catch (MalformedBytesException e) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1, 49_999);
    }

    @Test
    void nestedBatchesAreRefused() {
        byte[] nested = encode(new Batch(List.of(new Batch(List.of()))));

        assertThatThrownBy(() -> decode(nested)).isInstanceOf(MalformedBytesException.class);
    }
}
