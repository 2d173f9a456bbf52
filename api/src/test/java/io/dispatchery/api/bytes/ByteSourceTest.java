package io.dispatchery.api.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ByteSourceTest {
    @Test
    void readsFromAStreamWhatASinkWroteWhereverTheBufferEnds() {
        Random random = new Random(1);
        long[] numbers = random.longs(5_000).map(n -> n >>> random.nextInt(64)).toArray();
        ByteSink sink = new ByteSink(0);
        for (long number : numbers) {
            sink.writeVarLong(number);
            sink.writeLong(number);
            sink.writeString("é".repeat(number % 500 == 0 ? 50_000 : 1));
        }

        ByteSource source = new ByteSource(new ByteArrayInputStream(sink.toByteArray()));
        for (long number : numbers) {
            assertThat(source.readVarLong()).isEqualTo(number);
            assertThat(source.readLong()).isEqualTo(number);
            assertThat(source.readString()).hasSize(number % 500 == 0 ? 50_000 : 1);
        }
        assertThat(source.hasMore()).isFalse();
    }

    @Test
    void aPartOfAnArrayReadsBackAsAWholeOne() {
        ByteSink sink = new ByteSink(0);
        sink.writeBytes(new byte[] {1, 2, 3, 4}, 1, 2);

        ByteSource source = new ByteSource(sink.toByteArray());
        assertThat(source.readBytes()).containsExactly(2, 3);
        assertThat(source.hasMore()).isFalse();
    }

    @Test
    void aLengthIsNotBelievedBeforeItsBytesArrive() {
        ByteSink sink = new ByteSink();
        sink.writeVarLong(Integer.MAX_VALUE);
        ByteSource source = new ByteSource(new ByteArrayInputStream(sink.toByteArray()));

        assertThatThrownBy(source::readBytes).isInstanceOf(MalformedBytesException.class);
        assertThat(source.array()).hasSizeLessThan(100_000);
    }
}
