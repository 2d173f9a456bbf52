package io.dispatchery.core.gang;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.rpc.MessageCodec;
import java.util.List;

/** A member's collective call, and the driver's answers to it. */
sealed interface GangMessage {
    MessageCodec<GangMessage> CODEC = MessageCodec.of(GangMessage::write, GangMessage::read);

    /**
     * A member has made a collective call, and waits.
     *
     * @param round how many collective calls the member has made before
     * @param operation the name of the method that it calls
     */
    @SuppressWarnings("ArrayRecordComponent") // Opaque bytes, never compared.
    record Arrive(
            long jobId,
            String executorId,
            long launchId,
            int size,
            int member,
            int round,
            String operation,
            byte[] value)
            implements GangMessage {}

    /** Every member has arrived, with these values. */
    record Gathered(List<byte[]> values) implements GangMessage {}

    /** The members' calls do not match, so the round can never be complete. */
    record Mismatch(String reason) implements GangMessage {}

    private static void write(ByteSink out, GangMessage message) {
        if (message instanceof Arrive arrive) {
            out.write(0);
            out.writeVarLong(arrive.jobId());
            out.writeString(arrive.executorId());
            out.writeVarLong(arrive.launchId());
            out.writeVarLong(arrive.size());
            out.writeVarLong(arrive.member());
            out.writeVarLong(arrive.round());
            out.writeString(arrive.operation());
            out.writeBytes(arrive.value());
        } else if (message instanceof Gathered gathered) {
            out.write(1);
            out.writeList(gathered.values(), ByteSink::writeBytes);
        } else {
            out.write(2);
            out.writeString(((Mismatch) message).reason());
        }
    }

    private static GangMessage read(ByteSource in) {
        int tag = in.readByte();
        return switch (tag) {
            case 0 ->
                new Arrive(
                        in.readVarLong(),
                        in.readString(),
                        in.readVarLong(),
                        in.readCount(),
                        in.readCount(),
                        in.readCount(),
                        in.readString(),
                        in.readBytes());
            case 1 -> new Gathered(in.readList(ByteSource::readBytes));
            case 2 -> new Mismatch(in.readString());
            default -> throw new MalformedBytesException("no message of a gang has the tag " + tag);
        };
    }
}
