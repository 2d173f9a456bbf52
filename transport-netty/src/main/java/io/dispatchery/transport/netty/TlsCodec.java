package io.dispatchery.transport.netty;

import static javax.net.ssl.SSLEngineResult.HandshakeStatus.FINISHED;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_TASK;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_WRAP;
import static javax.net.ssl.SSLEngineResult.Status.BUFFER_OVERFLOW;
import static javax.net.ssl.SSLEngineResult.Status.CLOSED;
import static javax.net.ssl.SSLEngineResult.Status.OK;

import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Turns bytes into TLS records and back, with an {@link SSLEngine}. It does no I/O, and holds no buffer while its
 * connection is idle. Its buffers are on the heap, where the JDK's ciphers are fastest. One thread uses it at a time.
 */
final class TlsCodec {
    final SSLEngine engine;

    /** The start of a record whose end has yet to arrive. */
    private @Nullable ByteBuffer partial;

    private @Nullable ByteBuffer answer;
    private boolean established;
    private boolean ended;

    TlsCodec(SSLEngine engine) throws SSLException {
        this.engine = engine;
        engine.beginHandshake();
    }

    /** Whether the handshake is over. */
    boolean isEstablished() {
        return established;
    }

    /** Whether the peer has said that it will send no more. */
    boolean hasEnded() {
        return ended;
    }

    /** Consumes the bytes, and returns their records, along with any that the protocol itself has to send. */
    ByteBuffer encode(ByteBuffer plain) throws SSLException {
        int longestRecord = engine.getSession().getPacketBufferSize();
        ByteBuffer records = ByteBuffer.allocate(plain.remaining() + plain.remaining() / 64 + longestRecord);
        while (true) {
            SSLEngineResult result = note(engine.wrap(plain, records));
            if (result.getStatus() == BUFFER_OVERFLOW) {
                records = enlarged(records);
            } else if (result.getStatus() == OK
                    && result.bytesProduced() > 0
                    && (plain.hasRemaining() || hasToSend())) {
                runTasks();
            } else if (plain.hasRemaining()) {
                throw new SSLException("TLS takes no more data: " + result);
            } else {
                return records.flip();
            }
        }
    }

    /** Consumes the bytes, and returns the content of the records that are now whole. See {@link #takeAnswer}. */
    ByteBuffer decode(ByteBuffer arrived) throws SSLException {
        ByteBuffer records = Buffers.joined(partial, arrived);
        ByteBuffer plain = ByteBuffer.allocate(records.remaining());
        try {
            boolean moving = true;
            while (respond() || moving) {
                SSLEngineResult result = note(engine.unwrap(records, plain));
                ended |= result.getStatus() == CLOSED;
                if (ended) {
                    break;
                }
                if (result.getStatus() == BUFFER_OVERFLOW) {
                    plain = enlarged(plain);
                }
                moving =
                        result.getStatus() == BUFFER_OVERFLOW || (result.bytesConsumed() > 0 && records.hasRemaining());
            }
        } catch (SSLException e) {
            prepareAlert(e);
            throw e;
        }
        partial = records.hasRemaining() ? Buffers.joined(null, records) : null;
        return plain.flip();
    }

    /** Returns the records that the last {@link #decode} calls for, if any. They must be sent before any others. */
    @Nullable
    ByteBuffer takeAnswer() {
        ByteBuffer taken = answer;
        answer = null;
        return taken;
    }

    /** Does what the engine needs before it can read on, and returns whether that led to an answer. */
    private boolean respond() throws SSLException {
        runTasks();
        if (!hasToSend()) {
            return false;
        }
        ByteBuffer records = encode(ByteBuffer.allocate(0));
        boolean any = records.hasRemaining();
        answer = Buffers.joined(answer, records);
        return any;
    }

    private void prepareAlert(SSLException failure) {
        try {
            respond();
        } catch (SSLException e) {
            if (e != failure) {
                failure.addSuppressed(e);
            }
        }
    }

    private boolean hasToSend() {
        return engine.getHandshakeStatus() == NEED_WRAP;
    }

    private void runTasks() {
        Runnable task;
        while (engine.getHandshakeStatus() == NEED_TASK && (task = engine.getDelegatedTask()) != null) {
            task.run();
        }
    }

    private SSLEngineResult note(SSLEngineResult result) {
        established |= result.getHandshakeStatus() == FINISHED;
        return result;
    }

    private ByteBuffer enlarged(ByteBuffer full) {
        return ByteBuffer.allocate(full.capacity() + engine.getSession().getPacketBufferSize())
                .put(full.flip());
    }
}
