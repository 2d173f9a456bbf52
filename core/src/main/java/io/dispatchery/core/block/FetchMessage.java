package io.dispatchery.core.block;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.rpc.MessageCodec;

/** How stored bytes are pulled from their holder. A request stands alone, so it can be repeated on any connection. */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared, and their arrays are not copied.
sealed interface FetchMessage {
    /** In place of a segment's number: everything that is stored, with the index. */
    int WHOLE_BLOCK = -1;

    int MAX_BLOCKS = 4096;

    /** Fits one frame, and stays below the size from which G1 gives an array regions of its own. */
    int USUAL_BYTES = 480 << 10;

    /** The most that a reader may ask for, over a link where the usual would cost too many round trips. */
    int MAX_BYTES = 16 << 20;

    MessageCodec<FetchMessage> CODEC = new Codec();

    /**
     * Asks for one segment of each attempt's block, in order, until {@code maxBytes} are full.
     *
     * @param offset how much of the first of those segments the asker has already
     */
    record Request(
            String executorId,
            long stageId,
            int segment,
            long[] attempts,
            long offset,
            int maxBytes,
            long timeoutMillis)
            implements FetchMessage {}

    /**
     * Answers for the first of the blocks that were asked for.
     *
     * @param lengths what was left of each one's segment; the bytes hold all of that, except perhaps of the last
     * @param failure why the block after those could not be read, or empty
     */
    record Reply(long[] lengths, String failure, byte[] bytes, int start, int end) implements FetchMessage {}

    /** A decoded reply shares the array of its message. */
    final class Codec implements MessageCodec<FetchMessage> {
        @Override
        public void write(FetchMessage message, ByteSink sink) {
            sink.writeBoolean(message instanceof Request);
            if (message instanceof Request request) {
                sink.writeString(request.executorId());
                sink.writeVarLong(request.stageId());
                sink.writeInt(request.segment());
                writeNumbers(request.attempts(), sink);
                sink.writeVarLong(request.offset());
                sink.writeVarLong(request.maxBytes());
                sink.writeVarLong(request.timeoutMillis());
            } else if (message instanceof Reply reply) {
                writeNumbers(reply.lengths(), sink);
                sink.writeString(reply.failure());
                sink.writeBytes(reply.bytes(), reply.start(), reply.end() - reply.start());
            }
        }

        @Override
        public FetchMessage read(ByteSource source) {
            if (source.readBoolean()) {
                return new Request(
                        source.readString(),
                        source.readVarLong(),
                        source.readInt(),
                        readNumbers(source),
                        readUpTo(Long.MAX_VALUE, source),
                        (int) readUpTo(MAX_BYTES, source),
                        readUpTo(Long.MAX_VALUE, source));
            }
            long[] lengths = readNumbers(source);
            String failure = source.readString();
            int length = (int) readUpTo(MAX_BYTES, source);
            int start = source.take(length);
            return new Reply(lengths, failure, source.array(), start, start + length);
        }

        private static void writeNumbers(long[] numbers, ByteSink sink) {
            sink.writeVarLong(numbers.length);
            for (long number : numbers) {
                sink.writeVarLong(number);
            }
        }

        private static long[] readNumbers(ByteSource source) {
            long[] numbers = new long[(int) readUpTo(MAX_BLOCKS, source)];
            for (int i = 0; i < numbers.length; i++) {
                numbers[i] = source.readVarLong();
            }
            return numbers;
        }

        private static long readUpTo(long limit, ByteSource source) {
            long number = source.readVarLong();
            if (number < 0 || number > limit) {
                throw new MalformedBytesException("a fetch has " + number + " where the limit is " + limit);
            }
            return number;
        }
    }
}
