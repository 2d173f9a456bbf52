package io.dispatchery.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Iterations that cache each round on the one before. */
class LineageTest extends OnLocalCluster {
    private static Dataset<Long> rounds(Dataset<Long> first, int count) {
        Dataset<Long> current = first;
        for (int round = 0; round < count; round++) {
            Dataset<Long> next = current.map(n -> n + 1).cache();
            current.uncache();
            current = next;
        }
        return current;
    }

    @Test
    @Tag("large")
    void hundredThousandRoundsOverflowNoStack() {
        Dataset<Long> last = rounds(cluster.range(1, 1), 100_000);

        assertThat(last.uncache().collect()).containsExactly(100_000L);
    }

    @Test
    void everyRoundCanBeComputedAgainOnceNoneIsCached() {
        Dataset<Long> early = rounds(cluster.parallelize(List.of(10L, 20L), 2), 3);
        Dataset<Long> last = rounds(early, 400);

        assertThat(last.collect()).containsExactly(413L, 423L);
        assertThat(last.uncache().collect()).containsExactly(413L, 423L);
        assertThat(early.collect()).containsExactly(13L, 23L);
        assertThat(early.cache().collect()).containsExactly(13L, 23L);
    }

    @Test
    void functionsAreCapturedAgainUntilFourCachesAreBuiltOnThem() {
        long[] offset = {0};
        Dataset<Long> recent = cluster.range(1, 1).map(n -> n + offset[0]).cache();
        Dataset<Long> old = cluster.range(1, 1).map(n -> n + offset[0]).cache();
        rounds(recent, 3);
        rounds(old, 4);

        offset[0] = 7;

        assertThat(recent.collect()).containsExactly(7L);
        assertThat(old.collect()).containsExactly(0L);
    }

    @Test
    void tableThatEveryRoundReadsNeverGetsOld() {
        long[] offset = {0};
        Dataset<Long> table = cluster.range(1, 1).map(n -> n + offset[0]).cache();
        Dataset<Long> current = table;
        for (int round = 0; round < 10; round++) {
            current = current.union(table).cache();
        }

        offset[0] = 7;

        assertThat(table.uncache().collect()).containsExactly(7L);
    }
}
