package io.dispatchery.transport.local;

import io.dispatchery.api.transport.Connection;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One end of an in-JVM connection. A frame is delivered on its sender's thread, unless that would put the receiver's
 * call inside a call on its own connection, as an immediate answer does.
 */
final class LocalConnection implements Connection {
    private static final long HIGH_WATER = 4 << 20;
    private static final int FRAME_OVERHEAD = 48;

    /** After so many calls a sender leaves the rest to the transport's threads, and returns to its own work. */
    private static final int CALLS_PER_TURN = 16;

    private final LocalTransport transport;
    private final LocalConnection peer;
    private final byte[] channelId;
    private final Queue<byte[]> incoming = new ConcurrentLinkedQueue<>();
    private final AtomicLong incomingBytes = new AtomicLong();
    private final AtomicInteger wakeUps = new AtomicInteger();
    private final AtomicBoolean awaitsWritable = new AtomicBoolean();
    private volatile @Nullable Receiver receiver;
    private volatile boolean closed;

    // Only the thread that delivers changes these.
    private @Nullable Thread deliverer;
    private @Nullable Throwable failure;
    private boolean ended;

    /** Makes both ends. */
    LocalConnection(LocalTransport transport, LocalTransport peerTransport, byte[] channelId) {
        this.transport = transport;
        this.channelId = channelId;
        this.peer = new LocalConnection(peerTransport, this);
    }

    private LocalConnection(LocalTransport transport, LocalConnection peer) {
        this.transport = transport;
        this.channelId = peer.channelId;
        this.peer = peer;
    }

    LocalConnection peer() {
        return peer;
    }

    @Override
    public void start(Receiver receiver) {
        this.receiver = receiver;
        wake(false);
    }

    @Override
    public void send(byte[] frame) {
        if (closed || peer.closed) {
            return;
        }
        if (peer.incomingBytes.addAndGet(frame.length + FRAME_OVERHEAD) > HIGH_WATER) {
            awaitsWritable.set(true);
        }
        peer.incoming.add(frame);
        peer.wake(deliverer != Thread.currentThread());
    }

    @Override
    public boolean isWritable() {
        return !awaitsWritable.get();
    }

    @Override
    public Privacy privacy() {
        return Privacy.MACHINE_LOCAL;
    }

    @Override
    public byte[] channelId() {
        return channelId.clone();
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            transport.forget(this);
            wake(false);
            peer.wake(false);
        }
    }

    private void wake(boolean onThisThread) {
        if (receiver == null || wakeUps.getAndIncrement() != 0) {
            return;
        }
        if (onThisThread) {
            deliver(CALLS_PER_TURN);
        } else {
            deliverElsewhere();
        }
    }

    private void deliverElsewhere() {
        transport.execute(() -> deliver(Long.MAX_VALUE));
    }

    private void deliver(long maxCalls) {
        long calls = 0;
        int seen;
        do {
            seen = wakeUps.get();
            deliverer = Thread.currentThread();
            while (calls < maxCalls && deliverNext()) {
                calls++;
            }
            deliverer = null;
            if (calls == maxCalls) {
                deliverElsewhere();
                return;
            }
        } while (wakeUps.addAndGet(-seen) != 0);
        if (ended) {
            // Never counted down, so that nothing wakes an ended connection again.
            wakeUps.incrementAndGet();
        }
    }

    private boolean deliverNext() {
        Receiver to = receiver;
        if (to == null || ended) {
            return false;
        }
        try {
            // Read before the queue, which then holds all that the peer sent before it closed.
            boolean peerClosed = peer.closed;
            if (closed || (peerClosed && incoming.isEmpty())) {
                ended = true;
                close();
                incoming.clear();
                to.onClosed(failure);
                return false;
            }
            if (awaitsWritable.get() && peer.incomingBytes.get() <= HIGH_WATER / 2) {
                awaitsWritable.set(false);
                to.onWritable();
                return true;
            }
            byte[] frame = incoming.poll();
            if (frame == null) {
                return false;
            }
            long left = incomingBytes.addAndGet(-(frame.length + FRAME_OVERHEAD));
            if (left <= HIGH_WATER / 2 && peer.awaitsWritable.get()) {
                peer.wake(false);
            }
            if (frame.length > to.frameLimit()) {
                throw new IOException("a frame of " + frame.length + " bytes is over the limit of " + to.frameLimit());
            }
            to.onFrame(frame);
        } catch (Throwable e) {
            failure = e;
            close();
        }
        return true;
    }
}
