package io.dispatchery.core.executor;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskInput;
import io.dispatchery.core.block.Locations;
import java.io.InputStream;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** An attempt's input from a value stage. Its block is null if the stage wrote none. */
record ValueInput(Locations locations, ValueBlocks.@Nullable Value block, AttemptContext context) implements TaskInput {
    @Override
    public byte[] result() {
        return requireNonNull(locations.result()).clone();
    }

    @Override
    public InputStream read(int segment) {
        try {
            return context.read(block == null ? locations : block.localize(locations), 0, 1, segment);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("interrupted while waiting for an input");
        }
    }

    @Override
    public @Nullable Object decode(int segment) throws Exception {
        Serializer serializer = context.serializer();
        return block == null
                ? decode(segment, serializer)
                : block.decode(segment, serializer, () -> decode(segment, serializer));
    }

    private @Nullable Object decode(int segment, Serializer serializer) throws Exception {
        try (InputStream stream = read(segment);
                Serializer.Codec codec = serializer.codec()) {
            return codec.read(new ByteSource(stream));
        }
    }
}
