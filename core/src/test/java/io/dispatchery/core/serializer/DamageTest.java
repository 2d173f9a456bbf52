package io.dispatchery.core.serializer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import com.sun.management.ThreadMXBean;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.core.serializer.graph.Tag;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DamageTest {
    private static final long MODEST_ALLOCATION = 32 << 20;

    private final Serializer serializer = Serializers.create();

    private List<byte[]> encodings() {
        return FidelityTest.rows()
                .map(row -> serializer.serialize(row.value()))
                .filter(bytes -> bytes.length < 2_000)
                .toList();
    }

    private static long allocated() {
        return ((ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
    }

    @Test
    void everyEncodingThatIsCutShortIsRefused() {
        for (byte[] bytes : encodings()) {
            for (int length = 0; length < bytes.length; length += 1 + length / 50) {
                byte[] cut = Arrays.copyOf(bytes, length);
                assertThatThrownBy(() -> serializer.deserialize(cut)).isInstanceOf(MalformedBytesException.class);
            }
        }
    }

    @Test
    void damagedBytesGiveAValueOrAClearErrorAndTakeLittleMemory() {
        Random random = new Random(Long.getLong("seed", 1));
        List<byte[]> encodings = encodings();
        Serializer.Codec codec = serializer.codec();
        int refused = 0;
        int rounds = Integer.getInteger("rounds", 10_000);
        for (int round = 0; round < rounds; round++) {
            byte[] bytes = encodings.get(random.nextInt(encodings.size())).clone();
            for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
                bytes[random.nextInt(bytes.length)] = (byte) (random.nextBoolean() ? 0x7F : random.nextInt());
            }
            long before = allocated();
            try {
                codec.read(new ByteSource(bytes));
            } catch (DispatcheryException clear) {
                refused++;
            } catch (Throwable obscure) {
                throw new AssertionError(HexFormat.of().formatHex(bytes), obscure);
            }
            assertThat(allocated() - before)
                    .as(() -> HexFormat.of().formatHex(bytes))
                    .isLessThan(MODEST_ALLOCATION);
        }
        assertThat(refused).isBetween(rounds / 2, rounds - 1);
        assertThat(codec.read(new ByteSource(serializer.serialize(List.of(1))))).isEqualTo(List.of(1));
    }

    @Test
    void hugeDeclaredLengthAllocatesNothing() {
        byte[] emptyArray = serializer.serialize(new Object[0]);
        for (int tag = Tag.LATIN1; tag < 128; tag++) {
            assertRefusedCheaply(withHugeCount(new byte[] {(byte) tag}));
        }
        assertRefusedCheaply(withHugeCount(Arrays.copyOf(emptyArray, emptyArray.length - 1)));

        // The hook of a deque writes its size as an int, and makes an array of that size.
        byte[] deque = serializer.serialize(new ArrayDeque<>(List.of(1, 2, 3)));
        ByteBuffer.wrap(deque).putInt(Bytes.indexOf(deque, new byte[] {0, 0, 0, 3}), 200_000_000);
        assertRefusedCheaply(deque);
    }

    private static byte[] withHugeCount(byte[] start) {
        ByteSink sink = new ByteSink();
        sink.write(start);
        sink.writeVarLong(200_000_000);
        return sink.toByteArray();
    }

    private void assertRefusedCheaply(byte[] bytes) {
        long before = allocated();
        assertThatThrownBy(() -> serializer.deserialize(bytes)).isInstanceOf(DispatcheryException.class);
        assertThat(allocated() - before).isLessThan(MODEST_ALLOCATION);
    }

    @Test
    void endlessNestingIsRefused() {
        byte[] one = serializer.serialize(new Object[] {null});
        ByteSink sink = new ByteSink();
        for (int i = 0; i < 100_000; i++) {
            sink.write(one, 0, one.length - 1);
        }
        assertThatThrownBy(() -> serializer.deserialize(sink.toByteArray())).hasMessageContaining("nested");
    }
}
