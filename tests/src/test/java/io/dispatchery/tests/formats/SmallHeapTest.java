package io.dispatchery.tests.formats;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.format.parquet.Parquet;
import io.dispatchery.format.parquet.ParquetWriteOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Parquet needs of the heap does not grow with a file's row groups, nor much with its columns. */
@Tag("large")
class SmallHeapTest {
    @TempDir
    Path directory;

    private static Dispatchery start(String memory) {
        return Dispatchery.builder()
                .backend("process")
                .executors(1)
                .cores(2)
                .set("executor.memory", memory)
                .start();
    }

    record Line(long id, String text) {}

    @Test
    void rowGroupThatIsLargerThanTheHeapIsRead() throws Exception {
        ParquetWriteOptions oneGroup = ParquetWriteOptions.defaults()
                .codec(ParquetWriteOptions.Codec.NONE)
                .rowGroupBytes(1 << 30);
        try (Dispatchery cluster = start("512m")) {
            cluster.range(150_000, 1)
                    .map(i -> new Line(i, i + "x".repeat(1000)))
                    .write(Parquet.sink(directory, Line.class, oneGroup));
        }

        try (Dispatchery cluster = start("96m")) {
            assertThat(Files.size(directory.resolve("part-00000.parquet"))).isGreaterThan(150_000_000);
            assertThat(cluster.read(Parquet.source(directory, Line.class))
                            .filter(line -> line.text().startsWith(line.id() + "x"))
                            .count())
                    .isEqualTo(150_000);
        }
    }

    record Six<T>(T a, T b, T c, T d, T e, T f) {
        static <T> Six<T> of(T value) {
            return new Six<>(value, value, value, value, value, value);
        }
    }

    record Wide(long id, Six<Six<Six<String>>> cells) {}

    @Test
    void recordOfTwoHundredColumnsIsWrittenToSeveralDirectories() {
        try (Dispatchery cluster = start("128m")) {
            cluster.range(30_000, 2)
                    .map(i -> new Wide(i, Six.of(Six.of(Six.of("v" + i)))))
                    .write(Parquet.sink(directory, Wide.class).partitionedBy("parity", wide -> wide.id() % 2));

            assertThat(cluster.read(Parquet.source(directory, Wide.class))
                            .filter(wide -> wide.cells().f().f().f().equals("v" + wide.id()))
                            .count())
                    .isEqualTo(30_000);
        }
    }
}
