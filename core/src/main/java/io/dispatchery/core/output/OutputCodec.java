package io.dispatchery.core.output;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.event.Event.OutputPrinted;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.api.rpc.MessageCodec;
import java.time.Instant;
import java.util.List;

/** An executor's lines travel as the event that they become. Its time is that of their arrival, by the driver's clock. */
enum OutputCodec implements MessageCodec<OutputPrinted> {
    INSTANCE;

    @Override
    public void write(OutputPrinted printed, ByteSink sink) {
        sink.writeString(printed.executorId());
        sink.writeList(printed.lines(), (out, line) -> {
            out.writeLong(line.jobId());
            out.writeLong(line.stageId());
            out.writeInt(line.partition());
            out.writeLong(line.attemptId());
            out.writeString(line.text());
        });
        sink.writeVarLong(printed.omitted());
    }

    @Override
    public OutputPrinted read(ByteSource source) {
        String executorId = source.readString();
        List<OutputLine> lines = source.readList(in ->
                new OutputLine(executorId, in.readLong(), in.readLong(), in.readInt(), in.readLong(), in.readString()));
        return new OutputPrinted(Instant.now(), executorId, lines, source.readVarLong());
    }
}
