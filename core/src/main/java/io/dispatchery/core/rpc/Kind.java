package io.dispatchery.core.rpc;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;

/** The kinds of frame. Each frame is a checksum, the ordinal of its kind, and the fields named here. */
enum Kind {
    /** The reason for closing. */
    GOODBYE,
    /** The protocol's version and the listening end's nonce. */
    CHALLENGE,
    /** The connecting end's nonce and proof. */
    RESPONSE,
    /** The listening end's proof. */
    WELCOME,
    /** An endpoint's name and a message. */
    SEND,
    /** An endpoint's name, the ask's number and a message. */
    ASK,
    /** An ask's number and a message. */
    REPLY,
    /** An ask's number and a text. */
    FAILURE,
    /** An endpoint's name, and a change to how much may be sent to it. */
    CREDIT,
    /** The length of a frame that is too long for the transport, and its next bytes. */
    PART;

    static final int CHECKSUM_BYTES = Integer.BYTES;

    private static final Kind[] ALL = values();

    /** The start of a frame of this kind. */
    ByteSink begin() {
        return begin(128);
    }

    /** The same, with room for exactly this many more bytes. */
    @SuppressWarnings("EnumOrdinal") // The handshake's version covers the order.
    ByteSink begin(int room) {
        ByteSink frame = new ByteSink(CHECKSUM_BYTES + 1 + room);
        frame.extend(CHECKSUM_BYTES);
        frame.write(ordinal());
        return frame;
    }

    /** Reads past the checksum and the kind. */
    static Kind read(ByteSource frame) {
        frame.take(CHECKSUM_BYTES);
        int ordinal = frame.readByte();
        if (ordinal >= ALL.length) {
            throw new MalformedBytesException("a frame has the unknown kind " + ordinal);
        }
        return ALL[ordinal];
    }
}
