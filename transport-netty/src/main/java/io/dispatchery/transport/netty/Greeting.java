package io.dispatchery.transport.netty;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.transport.Connection.Privacy;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The start of a connection. Each end sends a magic word, whether it wants TLS, and a number that tells this
 * connection from others. TLS follows if either wants it, so nobody in between can talk an end out of it.
 */
final class Greeting implements Socket.Handler {
    private static final byte[] MAGIC = "DSP1".getBytes(US_ASCII);
    private static final int LENGTH = MAGIC.length + 1 + Long.BYTES;

    private final Socket socket;
    private final Tls tls;
    private final boolean incoming;
    private final CompletableFuture<NettyConnection> result;
    private final byte[] own = new byte[LENGTH];
    private final byte[] other = new byte[LENGTH];
    private int received;
    private @Nullable TlsCodec codec;

    Greeting(Socket socket, Tls tls, boolean incoming, CompletableFuture<NettyConnection> result) {
        this.socket = socket;
        this.tls = tls;
        this.incoming = incoming;
        this.result = result;
        ByteBuffer.wrap(own)
                .put(MAGIC)
                .put((byte) (tls.isWantedWith(socket.remote.getAddress()) ? 1 : 0))
                .putLong(ThreadLocalRandom.current().nextLong());
    }

    /** Opens the socket, and sends this end's greeting. */
    void start() {
        try {
            socket.open(this);
            socket.write(ByteBuffer.wrap(own));
        } catch (IOException | RuntimeException e) {
            result.completeExceptionally(e);
        }
    }

    @Override
    public void onBytes(ByteBuffer bytes) throws Exception {
        if (codec == null) {
            int length = Math.min(LENGTH - received, bytes.remaining());
            bytes.get(other, received, length);
            received += length;
            if (received == LENGTH) {
                proceed(bytes);
            }
        } else if (codec.isEstablished()) {
            ByteSink id = identity("tls");
            id.writeBytes(Tls.listeningCertificate(codec.engine));
            finish(Privacy.ENCRYPTED, id, bytes);
        }
    }

    private void proceed(ByteBuffer rest) throws Exception {
        if (!Arrays.equals(MAGIC, 0, MAGIC.length, other, 0, MAGIC.length)) {
            throw new IOException("the other end does not speak Dispatchery's protocol");
        }
        if (own[MAGIC.length] != 0 || other[MAGIC.length] != 0) {
            codec = new TlsCodec(tls.newEngine(incoming));
            socket.startTls(codec, rest);
            return;
        }
        // With no keys to name the channel, its two addresses do, and a relay has others.
        ByteSink id = identity("tcp");
        write(id, incoming ? socket.remote : socket.local);
        write(id, incoming ? socket.local : socket.remote);
        finish(Privacy.MACHINE_LOCAL, id, rest);
    }

    private void finish(Privacy privacy, ByteSink id, ByteBuffer rest) {
        NettyConnection connection = new NettyConnection(socket, privacy, id.toByteArray());
        socket.handOver(connection);
        connection.onBytes(rest);
        result.complete(connection);
    }

    private ByteSink identity(String kind) {
        ByteSink id = new ByteSink();
        id.writeString(kind);
        id.write(incoming ? other : own);
        id.write(incoming ? own : other);
        return id;
    }

    private static void write(ByteSink id, InetSocketAddress address) {
        id.writeBytes(address.getAddress().getAddress());
        id.writeVarLong(address.getPort());
    }

    @Override
    public void onClosed(@Nullable Throwable cause) {
        Throwable failure =
                cause != null ? cause : new IOException("the other end closed the connection before its greeting");
        result.completeExceptionally(codec == null ? failure : new IOException("TLS failed: " + failure, failure));
    }
}
