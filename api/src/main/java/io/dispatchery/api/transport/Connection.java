package io.dispatchery.api.transport;

import org.jspecify.annotations.Nullable;

/** One end of a two-way stream of frames. {@link Transport} has the rules. */
public interface Connection {
    /** The longest frame that core sends: a mebibyte of data, and room for its headers. */
    int MAX_FRAME_BYTES = (1 << 20) + (4 << 10);

    /** Starts to deliver to the receiver. Called once. */
    void start(Receiver receiver);

    /** Queues a frame. The caller does not touch the array again. */
    void send(byte[] frame);

    /** False while much is queued. Frames are still accepted, but core holds back until {@code onWritable}. */
    boolean isWritable();

    Privacy privacy();

    /**
     * Bytes that identify this channel, which the proof of the secret covers, so that it cannot be relayed to another.
     * An encrypted transport derives them from its keys or certificate.
     */
    byte[] channelId();

    /** This end's host, as the peer can reach it. */
    default String localHost() {
        return "localhost";
    }

    /** The peer's host, as seen from here. */
    default String remoteHost() {
        return "localhost";
    }

    /** Never blocks, and may be called again. */
    void close();

    /** Who could read or change the bytes on their way. */
    enum Privacy {
        /** They never leave this machine. */
        MACHINE_LOCAL,
        ENCRYPTED,
        /** Refused, unless the user allows it. */
        PLAIN
    }

    /** Hears what happens on a connection. Its methods do not block. */
    interface Receiver {
        /** The longest frame to accept next. Asked for each frame, after the one before it was delivered. */
        default int frameLimit() {
            return MAX_FRAME_BYTES;
        }

        /** The array now belongs to the receiver. */
        void onFrame(byte[] frame);

        void onWritable();

        /** The cause is null after an orderly close. */
        void onClosed(@Nullable Throwable cause);
    }
}
