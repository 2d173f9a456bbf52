package io.dispatchery.core.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.DecodedSegment;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class DecodedBlocksTest {
    private final Serializer serializer = () -> null;
    /** An eighth of it is kept for attempts that start late. */
    private final MemoryPool pool = new MemoryPool(800);

    private DecodedSegment open(long stage) {
        return pool.decoded().open(new BlockId(stage, 0), 0, serializer);
    }

    @Test
    void partIsRefusedWhenNoMemoryIsSpare() {
        assertThat(open(1).offer(0, "first", 700)).isTrue();
        assertThat(open(2).offer(0, "second", 1)).isFalse();

        assertThat(open(1).get(0)).isEqualTo("first");
    }

    @Test
    void attemptsAndTheStoreTakeTheMemoryOfTheOldestBlockFirst() throws IOException {
        open(1).offer(0, "first", 300);
        open(2).offer(0, "second", 300);

        assertThat(pool.forAttempt().open(bytes -> {}).tryReserve(200)).isTrue();
        assertThat(open(1).get(0)).isNull();
        assertThat(open(2).get(0)).isEqualTo("second");

        assertThat(pool.forStore(bytes -> {}).tryReserve(300)).isTrue();
        assertThat(open(2).get(0)).isNull();
    }

    @Test
    void removedBlockFreesItsMemoryAndTakesNoMore() {
        DecodedSegment removed = open(1);
        removed.offer(0, "first", 700);
        pool.decoded().remove(new BlockId(1, 0));

        assertThat(removed.offer(8, "late", 1)).isFalse();
        assertThat(open(2).offer(0, "second", 700)).isTrue();
        pool.decoded().removeStage(2);
        assertThat(open(3).offer(0, "third", 700)).isTrue();
    }

    @Test
    void anotherLoadersSerializerSeesNoPart() {
        open(1).offer(0, "first", 1);

        assertThat(pool.decoded().open(new BlockId(1, 0), 0, () -> null).get(0)).isNull();
    }
}
