package io.dispatchery.examples.grpc;

import static io.grpc.Grpc.TRANSPORT_ATTR_LOCAL_ADDR;
import static io.grpc.Grpc.TRANSPORT_ATTR_REMOTE_ADDR;

import io.dispatchery.api.transport.Connection;
import io.grpc.Attributes;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The end that connected. */
final class ClientEnd extends GrpcConnection {
    private final ClientCall<byte[], byte[]> call;

    ClientEnd(ClientCall<byte[], byte[]> call, Executor loop) {
        super(loop);
        this.call = call;
    }

    /** Starts the call. The result completes when the server has accepted it. */
    CompletableFuture<Connection> open() {
        CompletableFuture<Connection> accepted = new CompletableFuture<>();
        ClientCall.Listener<byte[]> listener = new ClientCall.Listener<>() {
            @Override
            public void onHeaders(Metadata headers) {
                accepted.complete(ClientEnd.this);
            }

            @Override
            public void onMessage(byte[] frame) {
                heardFrame(frame);
            }

            @Override
            public void onReady() {
                heardReady();
            }

            @Override
            public void onClose(Status status, Metadata trailers) {
                accepted.completeExceptionally(status.asException());
                heardEnd(status.isOk() ? null : status.asException());
            }
        };
        call.start(listener, new Metadata());
        return accepted;
    }

    @Override
    public byte[] channelId() {
        Attributes socket = call.getAttributes();
        return channelId(socket.get(TRANSPORT_ATTR_LOCAL_ADDR), socket.get(TRANSPORT_ATTR_REMOTE_ADDR));
    }

    @Override
    public boolean isWritable() {
        return call.isReady();
    }

    @Override
    void request(int messages) {
        call.request(messages);
    }

    @Override
    void write(byte[] frame) {
        call.sendMessage(frame);
    }

    @Override
    void finish() {
        call.halfClose();
    }
}
