package io.dispatchery.transport.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.settings.Settings;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Random;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TlsCodecTest {
    private final Random random = new Random(1);
    private End client;
    private End server;

    @BeforeEach
    void makeEnds() throws Exception {
        Tls tls = new Tls(Settings.of(Map.of()));
        client = new End(new TlsCodec(tls.newEngine(false)));
        server = new End(new TlsCodec(tls.newEngine(true)));
        client.receive(ByteBuffer.allocate(0));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 16_000, 1 << 20})
    void bytesArriveHoweverTheRecordsAreCut(int step) throws Exception {
        exchange(step);
        assertThat(client.codec.isEstablished()).isTrue();
        assertThat(server.codec.isEstablished()).isTrue();

        byte[] request = client.send(step == 1 ? 100 : 200_000);
        byte[] reply = server.send(step == 1 ? 1 : 16_385);
        exchange(step);

        assertThat(server.received.toByteArray()).isEqualTo(request);
        assertThat(client.received.toByteArray()).isEqualTo(reply);
    }

    @Test
    void keysAreRenewedInTheMiddleOfTheStream() throws Exception {
        exchange(1 << 20);
        ByteArrayOutputStream sent = new ByteArrayOutputStream();

        sent.writeBytes(client.send(40_000));
        client.codec.engine.beginHandshake();
        sent.writeBytes(client.send(40_000));
        client.passTo(server, 1 << 20);

        assertThat(server.received.toByteArray()).isEqualTo(sent.toByteArray());
        assertThat(server.outgoing.size()).as("the answer to the new key").isPositive();
        byte[] reply = server.send(100);
        exchange(1 << 20);
        assertThat(client.received.toByteArray()).isEqualTo(reply);
    }

    @Test
    void peersNoticeEndsTheStreamAfterItsLastBytes() throws Exception {
        exchange(1 << 20);
        byte[] last = client.send(10);
        client.codec.engine.closeOutbound();
        client.send(0);

        client.passTo(server, 1 << 20);

        assertThat(server.received.toByteArray()).isEqualTo(last);
        assertThat(server.codec.hasEnded()).isTrue();
    }

    @Test
    void damagedRecordFailsAndItsSenderIsToldWhy() throws Exception {
        exchange(1 << 20);
        client.send(10);
        byte[] record = client.outgoing.toByteArray();
        record[8] ^= 1;

        assertThatThrownBy(() -> server.receive(ByteBuffer.wrap(record))).isInstanceOf(SSLException.class);

        assertThat(server.received.size()).isZero();
        assertThatThrownBy(() -> server.passTo(client, 1 << 20)).hasMessageContaining("bad_record_mac");
    }

    private void exchange(int step) throws SSLException {
        while (client.outgoing.size() + server.outgoing.size() > 0) {
            client.passTo(server, step);
            server.passTo(client, step);
        }
    }

    private final class End {
        final TlsCodec codec;
        final ByteArrayOutputStream outgoing = new ByteArrayOutputStream();
        final ByteArrayOutputStream received = new ByteArrayOutputStream();

        End(TlsCodec codec) {
            this.codec = codec;
        }

        byte[] send(int length) throws SSLException {
            byte[] bytes = new byte[length];
            random.nextBytes(bytes);
            append(codec.encode(ByteBuffer.wrap(bytes)), outgoing);
            return bytes;
        }

        void receive(ByteBuffer records) throws SSLException {
            try {
                append(codec.decode(records), received);
            } finally {
                ByteBuffer answer = codec.takeAnswer();
                if (answer != null) {
                    append(answer, outgoing);
                }
            }
        }

        void passTo(End peer, int step) throws SSLException {
            byte[] bytes = outgoing.toByteArray();
            outgoing.reset();
            for (int from = 0; from < bytes.length; from += step) {
                peer.receive(ByteBuffer.wrap(bytes, from, Math.min(step, bytes.length - from)));
            }
        }
    }

    private static void append(ByteBuffer bytes, ByteArrayOutputStream to) {
        byte[] copy = new byte[bytes.remaining()];
        bytes.get(copy);
        to.writeBytes(copy);
    }
}
