package io.dispatchery.client.graph;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.rpc.MessageCodec;
import java.util.List;

/** What tasks and the {@link SubtaskEndpoint} say to each other. An attempt numbers its own nodes, so it need not wait for ids. */
@SuppressWarnings("ArrayRecordComponent") // Opaque bytes, never compared.
public sealed interface SubtaskMessage {
    String ENDPOINT = "subtasks";

    MessageCodec<SubtaskMessage> CODEC = MessageCodec.of((out, message) -> message.write(out), SubtaskMessage::read);

    /** Writes a letter that stands for the kind of message, and then its fields. */
    void write(ByteSink out);

    /**
     * Asks for a new node, and is answered with {@link Done} or {@link Failed} when that has ended.
     *
     * @param kind names the {@link WorkMaker} that reads the body
     * @param captured the numbers of the attempt's own nodes that functions in the body have captured
     */
    record Start(
            String executorId,
            long jobId,
            RefId id,
            String kind,
            String name,
            byte[] body,
            List<RefId> arguments,
            List<Long> captured)
            implements SubtaskMessage {
        @Override
        public void write(ByteSink out) {
            out.write('S');
            out.writeString(executorId);
            out.writeVarLong(jobId);
            writeId(out, id);
            out.writeString(kind);
            out.writeString(name);
            out.writeBytes(body);
            out.writeList(arguments, SubtaskMessage::writeId);
            out.writeList(captured, ByteSink::writeVarLong);
        }
    }

    /** The attempt needs its node no longer. */
    record Close(RefId id) implements SubtaskMessage {
        @Override
        public void write(ByteSink out) {
            out.write('C');
            writeId(out, id);
        }
    }

    /** Is answered with itself, once the scheduler has the jobs of all earlier requests that can start. */
    record Flush() implements SubtaskMessage {
        @Override
        public void write(ByteSink out) {
            out.write('.');
        }
    }

    /** Is answered with an {@link Explanation}. */
    record Explain(RefId id) implements SubtaskMessage {
        @Override
        public void write(ByteSink out) {
            out.write('?');
            writeId(out, id);
        }
    }

    record Explanation(String text) implements SubtaskMessage {
        @Override
        public void write(ByteSink out) {
            out.write('E');
            out.writeString(text);
        }
    }

    /**
     * The node has a value.
     *
     * @param result holds the value if that is small and final, and is otherwise empty
     * @param keptBytes what the cluster keeps for the node
     */
    record Done(byte[] result, long keptBytes) implements SubtaskMessage {
        @Override
        public void write(ByteSink out) {
            out.write('D');
            out.writeBytes(result);
            out.writeVarLong(keptBytes);
        }
    }

    /** The exception is encoded with the serializer, or is empty. */
    record Failed(String reason, byte[] exception) implements SubtaskMessage {
        @Override
        public void write(ByteSink out) {
            out.write('F');
            out.writeString(reason);
            out.writeBytes(exception);
        }
    }

    private static SubtaskMessage read(ByteSource in) {
        int letter = in.readByte();
        return switch (letter) {
            case 'S' ->
                new Start(
                        in.readString(),
                        in.readVarLong(),
                        readId(in),
                        in.readString(),
                        in.readString(),
                        in.readBytes(),
                        in.readList(SubtaskMessage::readId),
                        in.readList(ByteSource::readVarLong));
            case 'C' -> new Close(readId(in));
            case '.' -> new Flush();
            case '?' -> new Explain(readId(in));
            case 'E' -> new Explanation(in.readString());
            case 'D' -> new Done(in.readBytes(), in.readVarLong());
            case 'F' -> new Failed(in.readString(), in.readBytes());
            default -> throw new MalformedBytesException("no message about subtasks has the tag " + letter);
        };
    }

    private static void writeId(ByteSink out, RefId id) {
        out.writeLong(id.attemptId());
        out.writeVarLong(id.number());
    }

    private static RefId readId(ByteSource in) {
        return new RefId(in.readLong(), in.readVarLong());
    }
}
