package io.dispatchery.core.scheduler.environment;

import io.dispatchery.core.protocol.Message;

/** The scheduler's end of one executor's connection. Equal only to itself. No method blocks. */
public interface ExecutorLink {
    void send(Message message);

    /** Ends the connection, after what was already sent. */
    void close(String reason);

    /** The executor's host, as seen from here. */
    String host();

    /** Grows with any sign of life, even in the middle of a long message. */
    long bytesReceived();
}
