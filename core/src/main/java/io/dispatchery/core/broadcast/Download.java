package io.dispatchery.core.broadcast;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcEndpointRef;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.PermanentFailureException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One fetch of a broadcast. The value is decoded as its pieces arrive, so its encoding is never on the heap whole. */
final class Download {
    private static final Duration PIECE_TIMEOUT = Duration.ofMinutes(2);
    private static final int PIECES_AHEAD = 8;

    private final long id;
    private final RpcEndpointRef<byte[]> endpoint;
    private final Queue<Future<byte[]>> coming = new ArrayDeque<>();
    private final Piece first;
    private int asked;

    /** Waits for the first piece. */
    Download(long id, RpcPeer driver) {
        this.id = id;
        this.endpoint = driver.endpoint(BroadcastEndpoint.NAME, MessageCodec.bytes());
        askForNext();
        this.first = awaitNext();
    }

    /** Whether the driver had told executors to release the broadcast before this fetch began. */
    boolean isOfClosedBroadcast() {
        return first.closed();
    }

    @Nullable
    Object decode(Serializer serializer) {
        if (first.totalBytes() > Runtime.getRuntime().maxMemory()) {
            throw new PermanentFailureException(doesNotFit());
        }
        try (Serializer.Codec codec = serializer.codec()) {
            return codec.read(
                    first.count() == 1
                            ? new ByteSource(first.bytes())
                            : new ByteSource(new PieceStream(first.count(), this::piece), first.totalBytes()));
        } catch (OutOfMemoryError e) {
            // Other tasks may hold the room, so another attempt may find it.
            throw new DispatcheryException(doesNotFit(), e);
        }
    }

    private String doesNotFit() {
        return "broadcast " + id + ", which is " + (first.totalBytes() >> 20) + " MiB encoded, does not fit in what is"
                + " free of the executor's heap of " + (Runtime.getRuntime().maxMemory() >> 20) + " MiB; raise the"
                + " setting executor.memory (on local, -Xmx), or make it a dataset and join that";
    }

    private byte[] piece(int index) {
        while (asked < first.count() && coming.size() < PIECES_AHEAD) {
            askForNext();
        }
        return (index == 0 ? first : awaitNext()).bytes();
    }

    private void askForNext() {
        ByteSink request = new ByteSink();
        request.writeVarLong(id);
        request.writeVarLong(asked++);
        coming.add(endpoint.ask(request.toByteArray(), PIECE_TIMEOUT));
    }

    private Piece awaitNext() {
        try {
            return Piece.decode(coming.remove().get());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("interrupted while fetching broadcast " + id);
        } catch (ExecutionException e) {
            throw new DispatcheryException("cannot fetch broadcast " + id + ": " + e.getCause(), e);
        }
    }
}
