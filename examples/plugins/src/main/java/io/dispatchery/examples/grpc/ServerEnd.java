package io.dispatchery.examples.grpc;

import static io.grpc.Grpc.TRANSPORT_ATTR_LOCAL_ADDR;
import static io.grpc.Grpc.TRANSPORT_ATTR_REMOTE_ADDR;

import io.grpc.Attributes;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.io.IOException;
import java.util.concurrent.Executor;

/** The end that accepted. */
final class ServerEnd extends GrpcConnection {
    private final ServerCall<byte[], byte[]> call;

    ServerEnd(ServerCall<byte[], byte[]> call, Executor loop) {
        super(loop);
        this.call = call;
    }

    /** Tells the client that its call is accepted. */
    ServerCall.Listener<byte[]> open() {
        call.sendHeaders(new Metadata());
        return new ServerCall.Listener<>() {
            @Override
            public void onMessage(byte[] frame) {
                heardFrame(frame);
            }

            @Override
            public void onReady() {
                heardReady();
            }

            @Override
            public void onHalfClose() {
                heardEnd(null);
            }

            @Override
            public void onCancel() {
                heardEnd(new IOException("the peer is gone"));
            }
        };
    }

    @Override
    public byte[] channelId() {
        Attributes socket = call.getAttributes();
        return channelId(socket.get(TRANSPORT_ATTR_REMOTE_ADDR), socket.get(TRANSPORT_ATTR_LOCAL_ADDR));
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
        call.close(Status.OK, new Metadata());
    }
}
