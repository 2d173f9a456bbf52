package io.dispatchery.examples.grpc;

import io.grpc.MethodDescriptor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The service has one method: a stream in both directions, whose messages are frames as they are. */
final class Frames implements MethodDescriptor.Marshaller<byte[]> {
    static final MethodDescriptor<byte[], byte[]> EXCHANGE = MethodDescriptor.newBuilder(new Frames(), new Frames())
            .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
            .setFullMethodName("dispatchery.Frames/Exchange")
            .build();

    @Override
    public InputStream stream(byte[] frame) {
        return new ByteArrayInputStream(frame);
    }

    @Override
    public byte[] parse(InputStream message) {
        try {
            return message.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
