package io.dispatchery.core.block;

import io.dispatchery.api.block.BlockStore;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.core.block.FetchMessage.Reply;
import io.dispatchery.core.block.FetchMessage.Request;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.Executor;

/** Serves an executor's blocks as they are stored; their reader checks them. Thread-safe, and never blocks its caller. */
final class BlockServer implements RpcEndpoint<FetchMessage> {
    static final String NAME = "blocks";

    private final String executorId;
    private final Catalog catalog;
    private final Executor background;

    BlockServer(String executorId, Catalog catalog, Executor background) {
        this.executorId = executorId;
        this.catalog = catalog;
        this.background = background;
    }

    @Override
    public MessageCodec<FetchMessage> codec() {
        return FetchMessage.CODEC;
    }

    @Override
    public void receiveAndReply(FetchMessage message, RpcCall<FetchMessage> call) {
        Request request = (Request) message;
        if (!request.executorId().equals(executorId)) {
            throw new RpcException("its address now belongs to executor " + executorId);
        }
        if (isAllInMemory(request)) {
            answer(request, call);
        } else {
            background.execute(() -> answer(request, call));
        }
    }

    private boolean isAllInMemory(Request request) {
        for (long attemptId : request.attempts()) {
            if (!catalog.isInMemory(request.stageId(), attemptId)) {
                return false;
            }
        }
        return true;
    }

    private void answer(Request request, RpcCall<FetchMessage> call) {
        try {
            call.reply(new Answer(request).read());
        } catch (RuntimeException | Error e) {
            call.fail(e);
        }
    }

    /** Finds the segments first, so that their bytes go into one array of the right size. */
    private final class Answer {
        private final BlockStore.Block[] blocks;
        private final long[] starts;
        private final long[] lengths;
        private int count;
        private int total;
        private String failure = "";

        Answer(Request request) {
            long[] attempts = request.attempts();
            blocks = new BlockStore.Block[attempts.length];
            starts = new long[attempts.length];
            lengths = new long[attempts.length];
            try {
                for (; count < attempts.length && total < request.maxBytes(); count++) {
                    locate(catalog.get(request.stageId(), attempts[count]), request.segment());
                    if (count == 0) {
                        skip(request.offset());
                    }
                    total += (int) Math.min(lengths[count], request.maxBytes() - total);
                }
            } catch (IOException e) {
                failure = e.toString();
            }
        }

        private void locate(StoredBlock block, int segment) throws IOException {
            blocks[count] = block.bytes;
            if (segment == FetchMessage.WHOLE_BLOCK) {
                lengths[count] = block.bytes.size();
                return;
            }
            SegmentIndex index = block.index();
            int entry = index.find(segment);
            if (entry >= 0) {
                starts[count] = index.start(entry);
                lengths[count] = index.length(entry);
            }
        }

        private void skip(long offset) throws IOException {
            if (offset > lengths[0]) {
                throw new IOException("the segment has only " + lengths[0] + " bytes, not " + offset);
            }
            starts[0] += offset;
            lengths[0] -= offset;
        }

        Reply read() {
            byte[] bytes = new byte[total];
            int filled = 0;
            int done = 0;
            try {
                for (; done < count; done++) {
                    int length = (int) Math.min(lengths[done], total - filled);
                    if (length > 0) {
                        blocks[done].read(starts[done], bytes, filled, length);
                        filled += length;
                    }
                }
            } catch (IOException e) {
                failure = e.toString();
            }
            return new Reply(Arrays.copyOf(lengths, done), failure, bytes, 0, filled);
        }
    }
}
