package io.dispatchery.transport.netty;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.dispatchery.api.transport.Connection;
import io.netty.channel.ChannelHandler;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;

/** One TCP connection. On the wire a frame is its length in four bytes, and then its bytes. */
@SuppressWarnings("FutureReturnValueIgnored") // A channel reports its failures through its pipeline.
final class NettyConnection implements Connection {
    /** How long a closed connection has to deliver what was sent. */
    private static final int LINGER_SECONDS = 60;

    private final Channels.Socket channel;
    private final Privacy privacy;
    private final byte[] channelId;
    private final String localHost;
    private final String remoteHost;
    private final FrameWriter writer;
    private final FrameReader reader;
    private final CompletableFuture<Void> flushed = new CompletableFuture<>();

    NettyConnection(Channels.Socket channel, Privacy privacy, byte[] channelId) {
        this.channel = channel;
        this.privacy = privacy;
        this.channelId = channelId;
        this.localHost = channel.localAddress().getAddress().getHostAddress();
        this.remoteHost = channel.remoteAddress().getAddress().getHostAddress();
        this.reader = new FrameReader(channel);
        this.writer = new FrameWriter(channel, privacy != Privacy.ENCRYPTED, reader::writable);
        if (privacy != Privacy.ENCRYPTED) {
            channel.offerReadsTo(reader::readNow);
        }
        channel.closeFuture().addListener(unused -> {
            writer.discard();
            flushed.complete(null);
        });
    }

    ChannelHandler reader() {
        return reader;
    }

    @Override
    public void start(Receiver receiver) {
        if (!onLoop(() -> reader.start(receiver))) {
            Thread messenger = new Thread(() -> receiver.onClosed(null), "dispatchery-netty-closed");
            messenger.setDaemon(true);
            messenger.start();
        }
    }

    @Override
    public void send(byte[] frame) {
        writer.send(frame);
    }

    @Override
    public boolean isWritable() {
        return writer.isWritable();
    }

    @Override
    public void pauseReading(boolean paused) {
        reader.pause(paused);
        onLoop(reader::advance);
    }

    @Override
    public Privacy privacy() {
        return privacy;
    }

    @Override
    public byte[] channelId() {
        return channelId.clone();
    }

    @Override
    public String localHost() {
        return localHost;
    }

    @Override
    public String remoteHost() {
        return remoteHost;
    }

    /**
     * Closes only the sending half, and drops what still arrives until the peer closes too. A full close would answer
     * those bytes with a reset, which destroys what the peer has yet to read.
     */
    @Override
    public void close() {
        boolean first = writer.finish(() -> {
            channel.shutdownOutput();
            flushed.complete(null);
        });
        if (first) {
            onLoop(() -> {
                Future<?> limit = channel.eventLoop().schedule(() -> channel.close(), LINGER_SECONDS, SECONDS);
                channel.closeFuture().addListener(unused -> limit.cancel(false));
                reader.stop(null);
            });
        }
    }

    /** Completes once the kernel has all that was sent before the close, or the connection is gone. */
    CompletableFuture<Void> flushed() {
        return flushed;
    }

    /** Completes once the socket is closed. */
    Future<?> released() {
        return channel.closeFuture();
    }

    /** False if the transport has closed. */
    private boolean onLoop(Runnable step) {
        try {
            channel.eventLoop().execute(step);
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }
}
