package io.dispatchery.tests.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.FileSource;
import io.dispatchery.client.TextFiles;
import io.dispatchery.client.io.FileSplit;
import io.dispatchery.client.io.InputFile;
import io.dispatchery.client.io.ReadFormat;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.client.text.LineReader;
import io.dispatchery.client.text.TextRange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The code of the page on files. */
class FileRecipesTest {
    @TempDir
    Path directory;

    record Numbers() implements ReadFormat<Long> {
        @Override
        public RecordReader<Long> open(FileSplit split) throws IOException {
            LineReader lines = new LineReader(TextRange.open(split, UTF_8));
            return () -> {
                String line = lines.read();
                try {
                    return line == null ? null : Long.valueOf(line);
                } catch (NumberFormatException e) {
                    throw new PermanentFailureException(
                            split.file().name() + ":" + lines.lineNumber() + " is no number");
                }
            };
        }

        @Override
        public boolean canSplit(InputFile file) throws IOException {
            return TextRange.canSplit(file, UTF_8);
        }
    }

    @Test
    void errorsAreWrittenByDay() throws IOException {
        Path logs = Files.createDirectory(directory.resolve("logs"));
        Path output = directory.resolve("errors");
        Files.writeString(logs.resolve("a.log"), "2024-05-01 ERROR full\n2024-05-02 INFO fine\n");

        try (Dispatchery cluster = Dispatchery.builder().start()) {
            Dataset<String> errors = cluster.textFile(logs.resolve("**/*.log")).filter(line -> line.contains("ERROR"));

            errors.write(TextFiles.<String>sink(output)
                    .partitionedBy("day", line -> line.substring(0, 10))
                    .compressed("gzip")
                    .replacing());

            assertThat(cluster.textFile(output.resolve("day=2024-05-01/part-00000.gz"))
                            .collect())
                    .containsExactly("2024-05-01 ERROR full");
        }
    }

    @Test
    void formatOfOnesOwnIsSplitAndKnowsItsLines() throws IOException {
        Path path = Files.writeString(directory.resolve("numbers"), "1\n".repeat(300_000) + "one\n");

        try (Dispatchery cluster = Dispatchery.builder().cores(2).start()) {
            Dataset<Long> numbers = cluster.read(FileSource.of("numbers", List.of(path), new Numbers()));

            assertThat(numbers.partitions()).isEqualTo(2);
            assertThatThrownBy(numbers::count).hasMessageContaining("numbers:300001 is no number");
        }
    }
}
