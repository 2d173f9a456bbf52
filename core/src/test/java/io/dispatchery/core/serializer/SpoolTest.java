package io.dispatchery.core.serializer;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.Spool;
import io.dispatchery.api.serializer.Serializer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A large value goes to a spool, and comes from a stream, in small parts. */
class SpoolTest {
    private static final int MANY = 600_001;

    enum Kind {
        ARRAYS,
        LIST,
        RAW_DATA_OF_A_HOOK,
        WRITTEN_AGAIN_ON_A_DEEPER_STACK,
        READ_BACK_TO_COMPARE_A_COPY,
        RANDOM_GRAPHS
    }

    private static Object value(Kind kind) {
        List<Object> words = new ArrayList<>();
        IntStream.range(0, 100_000).forEach(i -> words.add("word " + i));
        return switch (kind) {
            case ARRAYS -> arrays();
            case LIST -> words;
            case RAW_DATA_OF_A_HOOK -> new Hooked();
            case WRITTEN_AGAIN_ON_A_DEEPER_STACK ->
                List.of(
                        words,
                        Stream.<Object>iterate(0, List::of)
                                .skip(300)
                                .findFirst()
                                .orElseThrow());
            case READ_BACK_TO_COMPARE_A_COPY -> List.of(words, new Unserializable());
            case RANDOM_GRAPHS ->
                IntStream.range(0, 3_000)
                        .mapToObj(seed -> new RandomGraph(seed).next())
                        .toList();
        };
    }

    private static Object[] arrays() {
        Random random = new Random(1);
        byte[] bytes = new byte[MANY];
        short[] shorts = new short[MANY];
        char[] chars = new char[MANY];
        float[] floats = new float[MANY];
        boolean[] flags = new boolean[MANY];
        random.nextBytes(bytes);
        for (int i = 0; i < MANY; i++) {
            shorts[i] = (short) random.nextInt();
            chars[i] = (char) random.nextInt();
            floats[i] = random.nextFloat();
            flags[i] = random.nextBoolean();
        }
        return new Object[] {
            bytes,
            shorts,
            chars,
            floats,
            flags,
            random.ints(MANY).toArray(),
            random.longs(MANY).toArray(),
            random.doubles(MANY).toArray()
        };
    }

    @ParameterizedTest
    @EnumSource
    void encodingIsTheSameAndIsNeverHeldWhole(Kind kind) {
        Object value = value(kind);
        Serializer serializer = Serializers.create();
        Parts parts = new Parts();

        serializer.serialize(value, parts);
        ByteSource source = parts.read();
        Object copy = serializer.codec().read(source);

        assertThat(parts.all.toByteArray()).isEqualTo(serializer.serialize(value));
        assertThat(parts.all.size()).isGreaterThan(300_000);
        assertThat(parts.longest).isLessThan(200_000);
        assertThat(source.array().length).isLessThan(200_000);
        assertThat(source.hasMore()).isFalse();
        if (kind == Kind.ARRAYS || kind == Kind.LIST) {
            assertThat(Objects.deepEquals(copy, value)).isTrue();
        }
    }

    private static final class Parts implements Spool {
        final ByteSink all = new ByteSink();
        int longest;

        @Override
        public void write(byte[] bytes, int offset, int length) {
            longest = Math.max(longest, length);
            all.write(bytes, offset, length);
        }

        @Override
        public void clear() {
            all.truncate(0);
        }

        @Override
        public ByteSource read() {
            return new ByteSource(new ByteArrayInputStream(all.toByteArray()), all.size());
        }
    }

    private static final class Hooked implements Serializable {
        private static final long serialVersionUID = 1;

        private void writeObject(ObjectOutputStream out) throws IOException {
            for (int i = 0; i < MANY; i++) {
                out.writeInt(i);
            }
        }

        private void readObject(ObjectInputStream in) throws IOException {
            for (int i = 0; i < MANY; i++) {
                if (in.readInt() != i) {
                    throw new IOException("the number " + i + " has changed");
                }
            }
        }
    }

    private static final class Unserializable {
        int number = 3;

        @Override
        public boolean equals(Object other) {
            return other instanceof Unserializable that && that.number == number;
        }

        @Override
        public int hashCode() {
            return number;
        }
    }
}
