package io.dispatchery.core.broadcast;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.Spool;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.core.host.SpillFiles;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Keeps the driver's encoded broadcasts, and serves them. A request is an id and a piece's index. Thread-safe. */
public final class BroadcastEndpoint implements RpcEndpoint<byte[]> {
    public static final String NAME = "broadcast";

    /** All broadcasts together may take this part of the driver's heap. The rest of them is on disk. */
    private static final int HEAP_DIVISOR = 32;

    private final Map<Long, EncodedValue> values = new ConcurrentHashMap<>();
    private final Set<Long> open = ConcurrentHashMap.newKeySet();
    private final AtomicLong nextId = new AtomicLong();
    private final AtomicLong heapBudget = new AtomicLong(Runtime.getRuntime().maxMemory() / HEAP_DIVISOR);
    private final SpillFiles files;

    public BroadcastEndpoint(SpillFiles files) {
        this.files = files;
    }

    /** Keeps what the encoder writes, and returns its id. */
    public long add(Consumer<Spool> encoder) {
        EncodedValue value = new EncodedValue(files, heapBudget);
        try {
            encoder.accept(value);
        } catch (RuntimeException | Error e) {
            value.clear();
            throw e;
        }
        long id = nextId.getAndIncrement();
        values.put(id, value);
        open.add(id);
        return id;
    }

    /** The length of a value that is open. */
    public long bytes(long id) {
        return requireNonNull(values.get(id)).size();
    }

    boolean isOpen(long id) {
        return open.contains(id);
    }

    /** Returns whether it was open. It is still served, until it is removed. */
    boolean close(long id) {
        return open.remove(id);
    }

    void remove(long id) {
        EncodedValue value = values.remove(id);
        if (value != null) {
            value.clear();
        }
    }

    @Override
    public MessageCodec<byte[]> codec() {
        return MessageCodec.bytes();
    }

    @Override
    public void receiveAndReply(byte[] message, RpcCall<byte[]> call) {
        ByteSource request = new ByteSource(message);
        long id = request.readVarLong();
        int index = request.readCount();
        EncodedValue value = values.get(id);
        if (value == null) {
            throw new DispatcheryException(
                    "broadcast " + id
                            + " was closed, and no running job or cached dataset kept it; close a Broadcast or an ExecutorLocal only after the last job that uses it has started, or has ended if it is in the payload of a stage of your own");
        }
        call.reply(new Piece(!isOpen(id), value.pieceCount(), value.size(), value.piece(index)).encode());
    }
}
