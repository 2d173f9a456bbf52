package io.dispatchery.core.control;

import io.dispatchery.core.block.Locations;
import io.dispatchery.core.protocol.Message.DefineStage;
import io.dispatchery.core.protocol.Message.LaunchTask;
import java.util.List;
import java.util.Map;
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

    /** What the attempts of one launch share. */
    record Launch(LaunchTask message, DefineStage stage, List<Locations> inputs, long receivedAt) {}

    Assignment(Launch launch, int index) {
        this.launch = launch;
        this.index = index;
    }

    public long attemptId() {
        return launch.message.firstAttemptId() + index;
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

    /** Where each of the stage's inputs was when the attempt was launched. */
    public List<Locations> inputs() {
        return launch.inputs;
    }

    public long receivedAt() {
        return launch.receivedAt;
    }
}
