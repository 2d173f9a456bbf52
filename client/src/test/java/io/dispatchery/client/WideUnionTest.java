package io.dispatchery.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The cost of a union follows the number of its branches. */
class WideUnionTest extends OnLocalCluster {
    /** Captured state that could change, and so is decoded for each attempt that gets it. */
    private static final class Counted implements Serializable {
        private static final long serialVersionUID = 1;
        static final AtomicInteger WRITES = new AtomicInteger();
        static final AtomicInteger READS = new AtomicInteger();

        final long[] values;

        Counted(int length, long first) {
            values = new long[length];
            values[0] = first;
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            WRITES.incrementAndGet();
            out.defaultWriteObject();
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            READS.incrementAndGet();
            in.defaultReadObject();
        }
    }

    @BeforeEach
    void resetCounts() {
        Counted.WRITES.set(0);
        Counted.READS.set(0);
    }

    private Dataset<Long> union(int count, IntFunction<Dataset<Long>> branch) {
        Dataset<Long> all = cluster.range(0, 0);
        for (int i = 0; i < count; i++) {
            all = all.union(branch.apply(i));
        }
        return all;
    }

    private Dataset<Long> holding(long value) {
        Counted own = new Counted(1, value);
        return cluster.range(1, 1).map(n -> own.values[0]);
    }

    private static List<Long> upTo(int count) {
        return LongStream.range(0, count).boxed().toList();
    }

    @Test
    void eachTaskDecodesOnlyItsOwnBranch() {
        assertThat(union(10_000, this::holding).collect()).isEqualTo(upTo(10_000));

        assertThat(Counted.READS).hasValue(10_000);
        assertThat(Counted.WRITES).hasValueLessThanOrEqualTo(20_000);
    }

    private Dataset<Long> tree(int first, int count) {
        return count == 1
                ? holding(first)
                : tree(first, count / 2)
                        .union(tree(first + count / 2, count / 2))
                        .map(n -> n);
    }

    @Test
    void treeOfSmallUnionsCountsAsWide() {
        assertThat(tree(0, 2_048).collect()).isEqualTo(upTo(2_048));

        assertThat(Counted.READS).hasValueLessThanOrEqualTo(2_048 * 64);
    }

    @Test
    void largeValueThatBranchesShareIsNotCopiedForEach() {
        Counted model = new Counted(50_000, 5);

        assertThat(union(500, i -> cluster.range(1, 1).map(n -> model.values[0] * i))
                        .reduce(Long::sum))
                .isEqualTo(5L * 499 * 500 / 2);
        assertThat(Counted.WRITES).hasValueLessThan(100);
    }

    @Test
    void branchesKeepTheirOwnInputsAndArguments(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("numbers"), "-1\n-2\n");
        List<Long> expected = new ArrayList<>();
        Dataset<Long> all = union(60, i -> {
            long first = 1_000L * i;
            Dataset<Long> branch = switch (i % 6) {
                case 0 -> cluster.parallelize(List.of(first, first + 1), 2);
                case 1 -> cluster.textFile(file).map(line -> first + Long.parseLong(line));
                case 2 -> cluster.range(2, 2).map(n -> first + n).cache();
                case 3 ->
                    cluster.range(3, 2)
                            .mapToPair(n -> new Pair<>(first - n, n))
                            .sortByKey(2)
                            .map(Pair::key);
                case 4 ->
                    union(40, j -> cluster.parallelize(List.of(first + j))).map(n -> -n);
                default -> cluster.range(i == 5 ? 500 : 1, i == 5 ? 500 : 1);
            };
            expected.addAll(branch.collect());
            return branch;
        });

        assertThat(all.collect()).isEqualTo(expected);
        assertThat(all.take(7)).isEqualTo(expected.subList(0, 7));
        assertThat(all.mapToPair(n -> new Pair<>(n, n))
                        .sortByKey(3)
                        .map(Pair::key)
                        .collect())
                .isEqualTo(expected.stream().sorted().toList());
    }
}
