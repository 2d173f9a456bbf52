package io.dispatchery.core.serializer.jdk;

import io.dispatchery.core.serializer.graph.Descriptor;
import io.dispatchery.core.serializer.graph.Refusal;
import io.dispatchery.core.serializer.graph.Shape;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.FileSystems;
import java.nio.file.Path;

/** The shapes of paths and buffers, which are not serializable. */
@SuppressWarnings("NullAway") // Parts may be null, which NullAway cannot follow through generic functions.
final class NioValues {
    private NioValues() {}

    static Shape named(String name, Descriptor descriptor) {
        return name.equals("Path")
                ? JdkShape.<Path>frozen(name, descriptor, NioValues::splitPath, parts -> Path.of((String) parts[0]))
                : JdkShape.<ByteBuffer>mutable(name, descriptor, NioValues::splitBuffer, NioValues::joinBuffer);
    }

    private static Object[] splitPath(Path path) {
        if (!path.getFileSystem().equals(FileSystems.getDefault())) {
            throw new Refusal(path.getClass(), "Only a path of the default file system can; send its URI");
        }
        return JdkShape.parts(path.toString());
    }

    private static Object[] splitBuffer(ByteBuffer buffer) {
        byte[] content = new byte[buffer.capacity()];
        buffer.duplicate().clear().get(content);
        boolean bigEndian = buffer.order().equals(ByteOrder.BIG_ENDIAN);
        return JdkShape.parts(
                content, buffer.position(), buffer.limit(), bigEndian, buffer.isDirect(), buffer.isReadOnly());
    }

    private static ByteBuffer joinBuffer(Object[] parts) {
        byte[] content = (byte[]) parts[0];
        ByteBuffer buffer =
                (boolean) parts[4] ? ByteBuffer.allocateDirect(content.length).put(content) : ByteBuffer.wrap(content);
        return ((boolean) parts[5] ? buffer.asReadOnlyBuffer() : buffer)
                .limit((int) parts[2])
                .position((int) parts[1])
                .order((boolean) parts[3] ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    }
}
