package io.dispatchery.transport.netty;

import io.netty.channel.ChannelId;
import io.netty.channel.IoEvent;
import io.netty.channel.IoRegistration;
import io.netty.channel.nio.NioIoEvent;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Netty's channels over sockets that are already open, without its ids, which start by scanning the machine. */
final class Channels {
    private Channels() {}

    static final class Socket extends NioSocketChannel {
        private final ByteBuffer loopBuffer;
        private @Nullable BooleanSupplier shortcut;

        Socket(SocketChannel socket, ByteBuffer loopBuffer) {
            super(socket);
            this.loopBuffer = loopBuffer;
        }

        @Override
        protected ChannelId newId() {
            return new Id();
        }

        /** From now on, bytes that are ready go to this reader first, and through the pipeline only if it declines. */
        void offerReadsTo(BooleanSupplier reader) {
            shortcut = reader;
        }

        @Override
        protected AbstractNioUnsafe newUnsafe() {
            return new NioByteUnsafe() {
                @Override
                public void handle(IoRegistration registration, IoEvent event) {
                    BooleanSupplier reader = shortcut;
                    if (reader == null
                            || ((NioIoEvent) event).ops().value() != SelectionKey.OP_READ
                            || !reader.getAsBoolean()) {
                        super.handle(registration, event);
                    }
                }
            };
        }

        /** What the kernel has now, read past the pipeline into the loop's buffer. Empty at the end of the input. */
        ByteBuffer readNow() throws IOException {
            javaChannel().read(loopBuffer.clear());
            return loopBuffer.flip();
        }

        /** Writes what the kernel takes now, past the pipeline. Being non-blocking, it is safe from interrupts. */
        int writeNow(ByteBuffer bytes) throws IOException {
            return javaChannel().write(bytes);
        }
    }

    /** Its messages are the JDK's sockets. */
    static final class Server extends NioServerSocketChannel {
        Server(ServerSocketChannel server) {
            super(server);
        }

        @Override
        protected ChannelId newId() {
            return new Id();
        }

        @Override
        protected int doReadMessages(List<Object> accepted) throws IOException {
            SocketChannel socket = javaChannel().accept();
            if (socket == null) {
                return 0;
            }
            accepted.add(socket);
            return 1;
        }
    }

    private static final class Id implements ChannelId {
        @Override
        public String asShortText() {
            return Integer.toHexString(hashCode());
        }

        @Override
        public String asLongText() {
            return asShortText();
        }

        @Override
        public int compareTo(ChannelId other) {
            return asLongText().compareTo(other.asLongText());
        }
    }
}
