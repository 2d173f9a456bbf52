package io.dispatchery.task.result;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.rpc.MessageCodec;
import java.util.List;

/**
 * How far a batch of an actor's calls has come. As the attempt's result, it says that no other call of the batch ran. An
 * attempt of several calls also sends one to {@link #ENDPOINT} if a call is slow or throws, which says that at most the next
 * call runs.
 *
 * @param results those of the first calls, each of which {@linkplain Values#holdsValue holds} its value
 * @param brief whether the last of those calls was one that others may be sent behind
 */
public record CallReport(long batch, List<byte[]> results, boolean brief) {
    /** The driver's endpoint, which answers once it has taken the report. */
    public static final String ENDPOINT = "actor-reports";

    public static final MessageCodec<CallReport> CODEC = MessageCodec.of(CallReport::write, CallReport::read);

    private static void write(ByteSink out, CallReport report) {
        out.writeVarLong(report.batch);
        out.writeList(report.results, ByteSink::writeBytes);
        out.writeBoolean(report.brief);
    }

    private static CallReport read(ByteSource in) {
        return new CallReport(in.readVarLong(), in.readList(ByteSource::readBytes), in.readBoolean());
    }
}
