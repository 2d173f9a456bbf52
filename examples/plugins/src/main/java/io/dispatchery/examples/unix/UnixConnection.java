package io.dispatchery.examples.unix;

import io.dispatchery.api.transport.Connection;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;

/** A frame is its length in four bytes, then its bytes. Only the connection's own threads touch the socket's data. */
final class UnixConnection implements Connection {
    private static final long HIGH_WATER = 1 << 20;
    private static final byte[] END = new byte[0];

    private final SocketChannel socket;
    private final byte[] channelId;
    private final Executor threads;
    private final BlockingQueue<byte[]> outgoing = new LinkedBlockingQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();

    /** Held during each call on the receiver, so that the reader's and the writer's never overlap. */
    private final Object calls = new Object();

    private Receiver receiver; // Guarded by calls. Null before the start and after the end.
    private volatile boolean closed; // Set while holding this.

    UnixConnection(SocketChannel socket, byte[] channelId, Executor threads) {
        this.socket = socket;
        this.channelId = channelId;
        this.threads = threads;
    }

    @Override
    public void start(Receiver receiver) {
        synchronized (calls) {
            this.receiver = receiver;
        }
        threads.execute(() -> readUntilClosed(receiver));
    }

    @Override
    public synchronized void send(byte[] frame) {
        if (!closed) {
            queuedBytes.addAndGet(Integer.BYTES + frame.length);
            outgoing.add(frame);
        }
    }

    @Override
    public boolean isWritable() {
        return queuedBytes.get() < HIGH_WATER;
    }

    @Override
    public Privacy privacy() {
        return Privacy.MACHINE_LOCAL;
    }

    @Override
    public byte[] channelId() {
        return channelId.clone();
    }

    /** Ends the reader at once. The writer first sends what is queued. */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            outgoing.add(END);
            try {
                socket.shutdownInput();
            } catch (IOException e) {
                // The socket is gone, and the reader has noticed.
            }
        }
    }

    void writeUntilClosed() {
        try {
            for (byte[] frame = outgoing.take(); frame != END; frame = outgoing.take()) {
                write(frame);
                long before = queuedBytes.getAndAdd(-(Integer.BYTES + frame.length));
                if (before >= HIGH_WATER && before - (Integer.BYTES + frame.length) < HIGH_WATER) {
                    synchronized (calls) {
                        if (receiver != null) {
                            receiver.onWritable();
                        }
                    }
                }
            }
        } catch (InterruptedException e) {
            close();
        }
    }

    private void write(byte[] frame) {
        ByteBuffer[] parts = {ByteBuffer.allocate(Integer.BYTES).putInt(0, frame.length), ByteBuffer.wrap(frame)};
        try {
            while (parts[0].hasRemaining() || parts[1].hasRemaining()) {
                socket.write(parts);
            }
        } catch (IOException e) {
            // The peer has closed. The reader reports that, after the frames that the peer sent first.
        }
    }

    private void readUntilClosed(Receiver receiver) {
        Throwable cause = null;
        try {
            while (!closed) {
                int length = read(socket, Integer.BYTES).getInt(0);
                if (length < 0 || length > receiver.frameLimit()) {
                    throw new IOException("a frame of " + length + " bytes is over the limit");
                }
                byte[] frame = read(socket, length).array();
                synchronized (calls) {
                    receiver.onFrame(frame);
                }
            }
        } catch (IOException | RuntimeException e) {
            cause = e instanceof EOFException ? null : e;
        }
        close();
        synchronized (calls) {
            this.receiver = null;
            receiver.onClosed(cause);
        }
    }

    static ByteBuffer read(SocketChannel socket, int length) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        while (bytes.hasRemaining()) {
            if (socket.read(bytes) < 0) {
                throw new EOFException("the peer closed the socket");
            }
        }
        return bytes;
    }
}
