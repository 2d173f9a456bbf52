package io.dispatchery.client.transfer;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Takes and serves the chunks of a driver's transfers. A request is a transfer's id and a flag that says whether it is
 * an upload. The attempt's id and the chunk follow in an upload, and otherwise the indexes of a partition and of a
 * chunk.
 */
public final class TransferEndpoint implements RpcEndpoint<byte[]> {
    static final String NAME = "dataset-transfers";

    private static final byte[] DONE = {};

    private final Supplier<Path> directory;
    private final Map<Long, WeakReference<Transfer>> transfers = new HashMap<>();
    private long nextId;

    private TransferEndpoint(Supplier<Path> directory) {
        this.directory = directory;
    }

    /** Starts the endpoint. Call it once for each driver. */
    public static TransferEndpoint start(Driver driver) {
        TransferEndpoint endpoint = new TransferEndpoint(driver::scratchDirectory);
        driver.rpc().register(NAME, endpoint);
        return endpoint;
    }

    /** A new transfer, which lasts only while the caller keeps it. */
    public synchronized Transfer open() {
        transfers.values().removeIf(reference -> reference.refersTo(null));
        Transfer transfer = new Transfer(nextId++, directory);
        transfers.put(transfer.id(), new WeakReference<>(transfer));
        return transfer;
    }

    @Override
    public MessageCodec<byte[]> codec() {
        return MessageCodec.bytes();
    }

    @Override
    public void receiveAndReply(byte[] message, RpcCall<byte[]> call) {
        ByteSource request = new ByteSource(message);
        Transfer transfer = find(request.readVarLong());
        if (request.readBoolean()) {
            long attemptId = request.readVarLong();
            transfer.append(attemptId, message, request.position(), message.length - request.position());
            call.reply(DONE);
        } else {
            call.reply(transfer.chunk(request.readCount(), request.readCount()));
        }
    }

    @Override
    public synchronized void onStop() {
        for (WeakReference<Transfer> reference : transfers.values()) {
            Transfer transfer = reference.get();
            if (transfer != null) {
                transfer.close();
            }
        }
    }

    private synchronized Transfer find(long id) {
        WeakReference<Transfer> reference = transfers.get(id);
        Transfer transfer = reference == null ? null : reference.get();
        if (transfer == null) {
            throw new DispatcheryException(Transfer.FREED);
        }
        return transfer;
    }
}
