package io.dispatchery.client.transfer;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcEndpointRef;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.zip.CRC32C;

/**
 * An attempt's end of a {@link Transfer}, for one upload or one download. One chunk travels while the next is in work.
 */
public final class TransferClient {
    private static final int CHUNK_BYTES = 128 << 10;
    private static final Duration CHUNK_TIMEOUT = Duration.ofMinutes(2);

    private final TaskContext context;
    private final long id;
    private final RpcEndpointRef<byte[]> endpoint;
    private Future<byte[]> travelling = CompletableFuture.completedFuture(new byte[0]);

    public TransferClient(TaskContext context, long id) {
        this.context = context;
        this.id = id;
        this.endpoint = context.driver().endpoint(TransferEndpoint.NAME, MessageCodec.bytes());
    }

    public Upload upload() {
        return new Upload();
    }

    /** The bytes of a partition of the transfer's batch. */
    public InputStream download(int partition) {
        askFor(partition, 0);
        return new ChunkStream(index -> {
            byte[] chunk = awaitReply();
            if (chunk.length > 0) {
                askFor(partition, index + 1);
                context.metrics().add(Metric.BYTES_IN, chunk.length);
            }
            return chunk;
        });
    }

    private void askFor(int partition, int index) {
        ByteSink request = request(false);
        request.writeVarLong(partition);
        request.writeVarLong(index);
        travelling = endpoint.ask(request.toByteArray(), CHUNK_TIMEOUT);
    }

    private ByteSink request(boolean isUpload) {
        ByteSink request = new ByteSink();
        request.writeVarLong(id);
        request.writeBoolean(isUpload);
        return request;
    }

    private byte[] awaitReply() {
        try {
            return travelling.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw fatal(new CancellationException("interrupted while records travelled to or from the driver"));
        } catch (ExecutionException e) {
            if (String.valueOf(e.getCause()).contains(Transfer.FREED)) {
                throw fatal(new PermanentFailureException(Transfer.FREED));
            }
            throw fatal(new DispatcheryException("records cannot travel to or from the driver: " + e.getCause(), e));
        }
    }

    /** The attempt fails with this even if the user's code catches it. */
    private RuntimeException fatal(RuntimeException failure) {
        context.onCompletion(() -> {
            throw failure;
        });
        return failure;
    }

    /** Sends what is written to it. */
    public final class Upload extends OutputStream {
        private final ByteSink request = request(true);
        private final CRC32C checksum = new CRC32C();
        private final int headerBytes;
        private long bytes;

        private Upload() {
            request.writeVarLong(context.attemptId());
            headerBytes = request.size();
        }

        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] source, int offset, int length) {
            checksum.update(source, offset, length);
            bytes += length;
            for (int done = 0; done < length; ) {
                int part = Math.min(length - done, CHUNK_BYTES - request.size());
                request.write(source, offset + done, part);
                done += part;
                if (request.size() == CHUNK_BYTES) {
                    send();
                }
            }
        }

        /** Returns once the driver has every byte. */
        public Receipt finish() {
            if (request.size() > headerBytes) {
                send();
            }
            var unused = awaitReply();
            context.metrics().add(Metric.BYTES_OUT, bytes);
            return new Receipt(context.attemptId(), bytes, checksum.getValue());
        }

        private void send() {
            var unused = awaitReply();
            travelling = endpoint.ask(request.toByteArray(), CHUNK_TIMEOUT);
            request.truncate(headerBytes);
        }
    }
}
