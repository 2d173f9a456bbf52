package io.dispatchery.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Sink;
import io.dispatchery.client.Source;
import io.dispatchery.client.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/** The text source and sink keep the rules. They are tested here because the suites depend on their module. */
class TextFilesTest {
    @TempDir
    Path directory;

    @Nested
    class Lines extends SourceContract<String> {
        @Override
        protected String record(int number) {
            return "caf\u00e9 " + number;
        }

        @Override
        protected void store(List<String> records) throws IOException {
            Files.write(directory.resolve("a"), records.subList(0, records.size() / 3));
            Files.write(directory.resolve("b"), records.subList(records.size() / 3, records.size()));
            // The file system's clock moves in steps, and the test may be quicker.
            Files.setLastModifiedTime(directory.resolve("b"), FileTime.fromMillis(Math.abs((long) records.hashCode())));
        }

        @Override
        protected Source<String> source() {
            return TextFiles.source(directory);
        }
    }

    @Nested
    class NewDirectory extends Output {
        @Override
        protected Sink<List<Integer>> sink() {
            return TextFiles.sink(directory.resolve("out"));
        }
    }

    @Nested
    class ExistingDirectoryByKeyAndCompressed extends Output {
        @Override
        protected Sink<List<Integer>> sink() throws IOException {
            return TextFiles.<List<Integer>>sink(Files.createDirectories(directory.resolve("out")))
                    .partitionedBy("key", record -> record.get(0) % 19)
                    .compressed("gzip");
        }
    }

    abstract class Output extends SinkContract<List<Integer>> {
        @Override
        protected List<Integer> record(int number) {
            return new ArrayList<>(List.of(number));
        }

        @Override
        protected boolean change(List<Integer> record) {
            return record.add(0);
        }

        @Override
        protected List<List<Integer>> published() {
            try (Dispatchery cluster = Dispatchery.builder().cores(1).start()) {
                return cluster.textFile(directory.resolve("out"))
                        .map(line -> List.of(Integer.valueOf(line.substring(1, line.length() - 1))))
                        .collect();
            } catch (DispatcheryException e) {
                assertThat(e).hasMessageFindingMatch("out: no such file|holds unfinished output");
                return List.of();
            }
        }
    }
}
