package io.dispatchery.client;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.task.PermanentFailureException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** How the options that a task has chosen travel to the driver. The name travels apart. */
final class OptionsCodec {
    private OptionsCodec() {}

    static void write(JobOptions options, ByteSink out) {
        out.writeBoolean(options == JobOptions.defaults());
        if (options == JobOptions.defaults()) {
            return;
        }
        JobOptions.Values values = options.values();
        if (values.loader != null) {
            throw new PermanentFailureException(
                    "a subtask has the class loader of its parent, so its options cannot name one");
        }
        out.writeVarLong(values.needs.cores());
        out.writeMap(values.needs.resources(), (sink, amount) -> sink.writeVarLong(amount));
        out.writeMap(values.needs.labels(), ByteSink::writeString);
        out.writeBoolean(values.needs.gang());
        out.writeBoolean(values.speculation);
        writeDuration(out, values.retries.backoff());
        writeIfSet(out, values.retries.tries(), ByteSink::writeInt);
        writeIfSet(out, values.retries.attemptTimeout(), OptionsCodec::writeDuration);
        writeIfSet(out, values.deadline, OptionsCodec::writeDuration);
        writeIfSet(out, values.priority, ByteSink::writeInt);
        writeIfSet(out, values.weight, OptionsCodec::writeDouble);
        writeIfSet(out, values.group, (sink, group) -> {
            sink.writeString(group.name());
            writeDouble(sink, group.weight());
        });
        out.writeMap(values.properties, ByteSink::writeString);
    }

    static JobOptions read(ByteSource in) {
        JobOptions options = JobOptions.defaults();
        if (in.readBoolean()) {
            return options;
        }
        options = options.needs(new Needs(
                        in.readCount(),
                        in.readMap(ByteSource::readCount),
                        in.readMap(ByteSource::readString),
                        in.readBoolean()))
                .speculation(in.readBoolean())
                .backoff(readDuration(in));
        options = in.readBoolean() ? options.tries(in.readInt()) : options;
        options = in.readBoolean() ? options.attemptTimeout(readDuration(in)) : options;
        options = in.readBoolean() ? options.deadline(readDuration(in)) : options;
        options = in.readBoolean() ? options.priority(in.readInt()) : options;
        options = in.readBoolean() ? options.weight(readDouble(in)) : options;
        options = in.readBoolean() ? options.group(in.readString(), readDouble(in)) : options;
        for (Map.Entry<String, String> property :
                in.readMap(ByteSource::readString).entrySet()) {
            options = options.property(property.getKey(), property.getValue());
        }
        return options;
    }

    private static <T> void writeIfSet(ByteSink out, @Nullable T value, BiConsumer<ByteSink, T> writer) {
        out.writeBoolean(value != null);
        if (value != null) {
            writer.accept(out, value);
        }
    }

    private static void writeDuration(ByteSink out, Duration duration) {
        out.writeLong(TimeUnit.NANOSECONDS.convert(duration));
    }

    private static Duration readDuration(ByteSource in) {
        return Duration.ofNanos(in.readLong());
    }

    private static void writeDouble(ByteSink out, double value) {
        out.writeLong(Double.doubleToLongBits(value));
    }

    private static double readDouble(ByteSource in) {
        return Double.longBitsToDouble(in.readLong());
    }
}
