package io.dispatchery.task.shuffle.spill;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.api.task.TaskContext;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/** What one step of an attempt works with: the attempt, a codec of its own, and scratch files. */
public final class Workspace {
    private final TaskContext context;
    private final Serializer serializer;
    private final Serializer.Codec codec;

    public Workspace(TaskContext context, Serializer serializer) {
        this.context = context;
        this.serializer = serializer;
        this.codec = serializer.codec();
        context.onCompletion(codec);
    }

    public TaskContext context() {
        return context;
    }

    public Serializer serializer() {
        return serializer;
    }

    public void write(@Nullable Object value, ByteSink sink) {
        codec.write(value, sink);
    }

    public Serializer.Batch batch() {
        return codec.batch();
    }

    public void readHeader(byte[] header) {
        codec.readHeader(header);
    }

    /** The next value, which may be null. */
    @SuppressWarnings({"unchecked", "NullAway", "TypeParameterUnusedInFormals"}) // The writer's types are the reader's.
    public <T> T read(ByteSource source) {
        return (T) codec.read(source);
    }

    /** The value as it is now, safe from later changes. */
    @SuppressWarnings({"unchecked", "NullAway"}) // A copy has the type of its original, and is null only if that is.
    public <T> T capture(T value) {
        return (T) codec.copy(value);
    }

    File newFile() throws IOException {
        return Files.createTempFile(context.scratchDirectory(), "spill-", "").toFile();
    }

    /** The error for a scratch file that failed. The attempt fails with it even if the user's code catches it. */
    DispatcheryException diskFailure(Exception cause) {
        DispatcheryException failure = new DispatcheryException(
                "cannot spill to " + context.scratchDirectory() + " (" + cause.getMessage()
                        + "); free space there, or set " + StandardSettings.SCRATCH_DIRECTORY.key()
                        + " to a larger disk",
                cause);
        context.onCompletion(() -> {
            throw failure;
        });
        return failure;
    }
}
