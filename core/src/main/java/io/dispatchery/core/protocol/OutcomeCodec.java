package io.dispatchery.core.protocol;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.core.block.LostInput;
import io.dispatchery.core.protocol.Ending.Failed;
import io.dispatchery.core.protocol.Ending.InputLost;
import io.dispatchery.core.protocol.Ending.Killed;
import io.dispatchery.core.protocol.Ending.Returned;
import io.dispatchery.core.protocol.Ending.Succeeded;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The encoding of outcomes and their metrics. */
final class OutcomeCodec {
    private static final int SUCCEEDED = 0;
    private static final int SUCCEEDED_WITH_BLOCK = 1;
    private static final int FAILED = 2;
    private static final int INPUT_LOST = 3;
    private static final int KILLED = 4;
    private static final int RETURNED = 5;
    private static final List<Metric> METRICS = List.of(Metric.values());

    private OutcomeCodec() {}

    static void write(ByteSink out, Outcome outcome) {
        out.writeVarLong(outcome.attemptId());
        out.writeVarLong(outcome.count());
        writeEnding(out, outcome.ending());
        out.writeVarLong(outcome.runNanos());
        out.writeBoolean(outcome.isMeasured());
        if (outcome.isMeasured()) {
            writeMetrics(out, outcome.metrics());
        }
    }

    static Outcome read(ByteSource in) {
        long attemptId = in.readVarLong();
        int count = in.readCount();
        return new Outcome(
                attemptId,
                count,
                readEnding(in, count),
                in.readVarLong(),
                in.readBoolean() ? readMetrics(in) : Measurements.NONE);
    }

    static void writeProgress(ByteSink out, Map<Long, Measurements> attempts) {
        out.writeList(attempts.entrySet(), (sink, attempt) -> {
            sink.writeVarLong(attempt.getKey());
            writeMetrics(sink, attempt.getValue());
        });
    }

    static Map<Long, Measurements> readProgress(ByteSource in) {
        Map<Long, Measurements> attempts = new LinkedHashMap<>();
        for (int left = in.readCount(); left > 0; left--) {
            attempts.put(in.readVarLong(), readMetrics(in));
        }
        return Collections.unmodifiableMap(attempts);
    }

    private static void writeEnding(ByteSink out, Ending ending) {
        if (ending instanceof Succeeded success) {
            out.write(success.wroteBlock() ? SUCCEEDED_WITH_BLOCK : SUCCEEDED);
            out.writeBoolean(success.hasResults());
            for (byte[] result : success.results()) {
                out.writeBytes(result);
            }
            if (success.wroteBlock()) {
                out.writeLong(success.checksum());
            }
            out.writeList(success.updates(), (sink, update) -> {
                sink.writeVarLong(update.accumulatorId());
                sink.writeBytes(update.value());
            });
        } else if (ending instanceof Failed failure) {
            out.write(FAILED);
            out.writeString(failure.summary());
            out.writeString(failure.stackTrace());
            out.writeBytes(failure.exception());
            out.writeBoolean(failure.permanent());
            out.writeList(failure.lastLines(), ByteSink::writeString);
        } else if (ending instanceof InputLost lost) {
            out.write(INPUT_LOST);
            out.writeVarLong(lost.input().stageId());
            out.writeVarLong(lost.input().partition());
            out.writeVarLong(lost.input().attemptId());
            out.writeBoolean(lost.input().holderUnreachable());
            out.writeString(lost.input().reason());
        } else {
            out.write(ending instanceof Killed ? KILLED : RETURNED);
        }
    }

    private static Ending readEnding(ByteSource in, int count) {
        int tag = in.readByte();
        return switch (tag) {
            case SUCCEEDED -> new Succeeded(readResults(in, count), false, 0, readUpdates(in));
            case SUCCEEDED_WITH_BLOCK -> new Succeeded(readResults(in, count), true, in.readLong(), readUpdates(in));
            case FAILED ->
                new Failed(
                        in.readString(),
                        in.readString(),
                        in.readBytes(),
                        in.readBoolean(),
                        in.readList(ByteSource::readString));
            case INPUT_LOST ->
                new InputLost(new LostInput(
                        in.readVarLong(), in.readCount(), in.readVarLong(), in.readBoolean(), in.readString()));
            case KILLED -> new Killed();
            case RETURNED -> new Returned();
            default -> throw new MalformedBytesException("no outcome has the tag " + tag);
        };
    }

    private static byte[][] readResults(ByteSource in, int count) {
        if (!in.readBoolean()) {
            return new byte[0][];
        }
        // Each takes a byte at least, and control messages are read from arrays.
        if (count > in.array().length) {
            throw new MalformedBytesException(in.array().length + " bytes cannot hold " + count + " results");
        }
        byte[][] results = new byte[count][];
        for (int i = 0; i < count; i++) {
            results[i] = in.readBytes();
        }
        return results;
    }

    private static List<JobResult.Update> readUpdates(ByteSource in) {
        return in.readList(source -> new JobResult.Update(source.readVarLong(), source.readBytes()));
    }

    private static void writeMetrics(ByteSink out, Measurements metrics) {
        for (long value : metrics.toArray()) {
            out.writeVarLong(value);
        }
        out.writeMap(metrics.custom(), ByteSink::writeVarLong);
    }

    private static Measurements readMetrics(ByteSource in) {
        long[] standard = new long[METRICS.size()];
        for (int i = 0; i < standard.length; i++) {
            standard[i] = in.readVarLong();
        }
        return Measurements.of(standard, in.readMap(ByteSource::readVarLong));
    }
}
