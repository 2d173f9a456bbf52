package io.dispatchery.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.DispatcheryException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading and writing on a file system that cannot rename, and that fails. */
class FileFaultsTest extends OnLocalCluster {
    private static final List<String> OLD = List.of("old 0", "old 1");
    private static final List<String> NEW = List.of("new 0", "new 1");

    @TempDir
    Path directory;

    /** Stands for the death of the driver: nothing catches it, and nothing after it reaches the store. */
    private static final class Killed extends Error {
        private static final long serialVersionUID = 1;
    }

    @AfterEach
    void mend() {
        FaultyStore.faults = FaultyStore.NONE;
    }

    private static FileSink<String> byLastCharacter(Path output) {
        return TextFiles.<String>sink(output).partitionedBy("n", line -> line.charAt(line.length() - 1));
    }

    private static List<String> files(Path root) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            return paths.filter(Files::isRegularFile)
                    .map(path -> root.relativize(path).toString())
                    .sorted()
                    .toList();
        }
    }

    private static AtomicInteger failOnce(String operation, int occurrence) {
        AtomicInteger seen = new AtomicInteger();
        FaultyStore.faults = next -> {
            if (next.equals(operation) && seen.incrementAndGet() == occurrence) {
                throw new IOException("connection reset");
            }
        };
        return seen;
    }

    @ParameterizedTest
    @ValueSource(strings = {"stat", "list", "open", "read", "write", "copy", "delete"})
    void passingErrorIsRetried(String operation) {
        for (int occurrence = 1; occurrence <= 3; occurrence++) {
            Path output = FaultyStore.pathOf(directory.resolve("out" + occurrence));
            AtomicInteger seen = failOnce(operation, occurrence);

            cluster.range(30_000, 3).saveAsTextFile(output);

            assertThat(cluster.textFile(output).map(Long::valueOf).collect())
                    .isEqualTo(LongStream.range(0, 30_000).boxed().toList());
            assertThat(seen).hasValueGreaterThanOrEqualTo(occurrence);
        }
    }

    @Test
    void readGoesOnWhereItFailedWithoutAnotherAttempt() throws IOException {
        cluster.range(100_000, 1).write(TextFiles.sink(directory).compressed("gzip"));
        AtomicInteger seen = failOnce("read", 3);

        List<String> lines = cluster.textFile(FaultyStore.pathOf(directory))
                .filter(line -> task().attemptNumber() == 0)
                .collect();

        assertThat(lines)
                .isEqualTo(LongStream.range(0, 100_000).mapToObj(Long::toString).toList());
        assertThat(seen).hasValueGreaterThan(3);
    }

    @Test
    void formatCannotHideAFailedRead() throws IOException {
        Path file = FaultyStore.pathOf(Files.writeString(directory.resolve("secret"), "line"));
        Dataset<String> records = cluster.read(FileSource.of("careless", List.of(file), split -> () -> {
            try {
                return split.file().open(0).read() < 0 ? null : "record";
            } catch (IOException e) {
                return null;
            }
        }));
        FaultyStore.faults = operation -> {
            if (operation.equals("open")) {
                throw new AccessDeniedException("secret");
            }
        };

        assertThatThrownBy(records::count).hasMessageContaining("secret: permission denied");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void driverKilledAtAnyStepLeavesOneWholeVersionOrNoneAndNeverBlocksTheRerun(boolean replacing) throws IOException {
        Set<String> outcomes = new HashSet<>();
        for (int steps = 0; !outcomes.contains("finished"); steps++) {
            Path local = directory.resolve("out" + steps);
            Path output = FaultyStore.pathOf(local);
            FileSink<String> sink = replacing ? byLastCharacter(output).replacing() : byLastCharacter(output);
            if (replacing) {
                cluster.parallelize(OLD, 2).write(sink);
            }

            boolean finished = writeUntilKilled(sink, steps);

            List<String> lines = linesOrNull(output);
            assertThat(lines).as("after %d steps", steps).isIn(replacing ? OLD : null, NEW);
            assertThat(linesOrNull(local.resolve("n=*/part-*"))).isEqualTo(lines);
            outcomes.add(finished ? "finished" : String.valueOf(lines));
            if (!NEW.equals(lines) || replacing) {
                cluster.parallelize(NEW, 2).write(sink);
                assertThat(linesOrNull(output)).isEqualTo(NEW);
                assertThat(files(local)).hasSize(2);
            }
        }
        assertThat(outcomes)
                .containsExactlyInAnyOrder(String.valueOf(replacing ? OLD : null), NEW.toString(), "finished");
    }

    /** Lets the commit change the store this many times. */
    private boolean writeUntilKilled(Sink<String> sink, int steps) {
        try {
            cluster.parallelize(NEW, 2).write(context -> killedInCommit(sink.begin(context), steps));
            return true;
        } catch (Killed | DispatcheryException e) {
            return false;
        } finally {
            mend();
        }
    }

    private static <R> Sink.Write<String, R> killedInCommit(Sink.Write<String, R> write, int steps) {
        return new Sink.Write<>() {
            @Override
            public Sink.Writers<String, R> writers() {
                return write.writers();
            }

            @Override
            public void commit(List<R> winners) throws Exception {
                AtomicInteger left = new AtomicInteger(steps);
                FaultyStore.faults = operation -> {
                    if (!Set.of("stat", "list", "read").contains(operation) && left.getAndDecrement() <= 0) {
                        throw new Killed();
                    }
                };
                write.commit(winners);
            }

            @Override
            public void abort() {}
        };
    }

    private List<String> linesOrNull(Path output) {
        try {
            return cluster.textFile(output).collect();
        } catch (DispatcheryException e) {
            assertThat(e).hasMessageFindingMatch("holds unfinished output|no file is named or matches");
            return null;
        }
    }

    @Test
    void listingThatACommitOvertakesGivesTheWholeOutput() throws IOException {
        Files.writeString(directory.resolve("part-00000"), "new 0\n");
        Path journal = Files.writeString(
                directory.resolve("_dispatchery_adding"), "1\nis the first output\npart-00000\npart-00001\n");
        AtomicBoolean listed = new AtomicBoolean();
        FaultyStore.faults = operation -> {
            if (listed.getAndSet(listed.get() || operation.equals("list")) && Files.deleteIfExists(journal)) {
                Files.writeString(directory.resolve("part-00001"), "new 1\n");
            }
        };

        assertThat(cluster.textFile(FaultyStore.pathOf(directory)).collect()).isEqualTo(NEW);
    }

    @Test
    void commitThatFailsKeepsTheOldOutput() throws IOException {
        Path output = FaultyStore.pathOf(directory);
        cluster.parallelize(OLD, 2).saveAsTextFile(output);
        AtomicInteger copies = new AtomicInteger();
        FaultyStore.faults = operation -> {
            if (operation.equals("copy") && copies.incrementAndGet() > 1) {
                throw new AccessDeniedException("part");
            }
        };

        assertThatThrownBy(() ->
                        cluster.parallelize(NEW, 2).write(TextFiles.sink(output).replacing()))
                .hasMessageContainingAll("cannot write to faulty:", "permission denied");
        assertThat(files(directory)).containsExactly("part-00000", "part-00001");
        assertThat(cluster.textFile(output).collect()).isEqualTo(OLD);
    }
}
