package io.dispatchery.core.control;

import io.dispatchery.core.block.Locations;
import io.dispatchery.core.protocol.GangHost;
import io.dispatchery.core.protocol.Message.DefineStage;
import io.dispatchery.core.protocol.Message.LaunchTask;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One attempt that an executor was sent. */
public final class Assignment {
    private static final byte[] NO_ARGUMENT = {};

    private final Launch launch;
    private final int index;

    /** Set when it starts. */
    @Nullable
    RunningAttempt handle;

    /** Where it is in the list of those that run. */
    int position;

    /** Whether it has started, and has not finished. */
    boolean running;

    /** Whether it has given up its cores, and has not got them back. */
    boolean suspended;

    /** What the attempts of one launch share. */
    record Launch(
            LaunchTask message,
            DefineStage stage,
            Map<Integer, Locations> shuffles,
            List<GangHost> gang,
            long receivedAt) {}

    /** The producers that an attempt reads of one input: those from {@code from} to below {@code to} in the locations. */
    public record Producers(Locations locations, int from, int to) {}

    Assignment(Launch launch, int index) {
        this.launch = launch;
        this.index = index;
    }

    public long jobId() {
        return launch.message.jobId();
    }

    public Map<String, String> properties() {
        Map<String, String> properties = launch.message.properties();
        return properties.isEmpty() ? Map.of() : Collections.unmodifiableMap(properties);
    }

    /** Where the members of its gang run. It is empty if the stage is no gang. */
    public List<GangHost> gang() {
        return launch.gang;
    }

    public long attemptId() {
        return launch.message.firstAttemptId() + index;
    }

    /** How many attempts came in its launch. */
    public int launchSize() {
        return launch.message.count();
    }

    public DefineStage stage() {
        return launch.stage;
    }

    public int partition() {
        return launch.message.firstPartition() + index;
    }

    public int attemptNumber() {
        return launch.message.attemptNumber();
    }

    public byte[] argument() {
        List<byte[]> arguments = launch.message.arguments();
        return arguments.isEmpty() ? NO_ARGUMENT : arguments.get(index);
    }

    public Map<String, List<String>> resources() {
        return launch.message.resources();
    }

    /** Where the input was when the attempt was launched. Null for a one-to-one input that has nothing for it. */
    public @Nullable Producers input(int inputIndex) {
        Objects.checkIndex(inputIndex, launch.stage.inputs());
        Locations shuffle = launch.shuffles.get(inputIndex);
        if (shuffle != null) {
            return new Producers(shuffle, 0, shuffle.holderOf().length);
        }
        Locations own = launch.message.oneToOneInputs().get(inputIndex);
        return own == null ? null : new Producers(own, index, index + 1);
    }

    /** Where its one-to-one inputs are, by their indexes, with those of the rest of its launch. */
    public Map<Integer, Locations> oneToOneInputs() {
        return launch.message.oneToOneInputs();
    }

    /** What to report of a result: null if no job asks for it. An empty one costs nothing, and always travels. */
    public byte @Nullable [] reported(byte[] result) {
        return launch.message.wantsResults() || result.length == 0 ? result : null;
    }

    long timeLimitNanos() {
        return launch.message.timeLimitNanos();
    }

    public long receivedAt() {
        return launch.receivedAt;
    }
}
