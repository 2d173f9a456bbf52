package io.dispatchery.tests.blocks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import io.dispatchery.core.host.Scratch;
import io.dispatchery.tests.support.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cleaner of temporary files deletes what an idle cluster has in its scratch directory. */
class ScratchCleanerTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"local", "process"})
    void blocksAndSpillsAreWrittenAgainAndStillDeletedAtTheEnd(String backend) throws Exception {
        Path scratch = directory.resolve("scratch");
        try (Dispatchery cluster = Processes.builder(1)
                .backend(backend)
                .set("scratch.dir", scratch.toString())
                .set("memory.managed", "64k")
                .set("task.failures", "1")
                .start()) {
            Dataset<Long> cached = cluster.range(100_000, 4).cache();
            assertThat(sumOfKeys(cached)).isEqualTo(4_999_950_000L);

            MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
            assertThat(sumOfKeys(cached)).isEqualTo(4_999_950_000L);

            assertThat(scratch).isNotEmptyDirectory();
            assertThat(cluster.driver().cluster().executors())
                    .singleElement()
                    .matches(executor -> executor.id().equals("1"));
        }
        assertThat(scratch).isEmptyDirectory();
    }

    private static long sumOfKeys(Dataset<Long> numbers) {
        return numbers.mapToPair(n -> new Pair<>(n, 1L))
                .reduceByKey(Long::sum, 2)
                .map(Pair::key)
                .reduce(Long::sum);
    }

    @Test
    void directoryComesBackPrivateAndLockedUnderItsName() throws IOException {
        try (Scratch outer = Scratch.in(directory.toString(), "dispatchery-");
                Scratch inner = new Scratch(outer::get, "code-")) {
            Path before = inner.get();
            Scratch.delete(outer.get());

            assertThat(inner.get()).isEqualTo(before).isDirectory();
            assertPrivateAndLocked(before.getParent());

            Scratch.delete(outer.get());
            Files.createDirectories(before);

            assertPrivateAndLocked(outer.get());
        }
        assertThat(directory).isEmptyDirectory();
    }

    private static void assertPrivateAndLocked(Path scratch) throws IOException {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(scratch)))
                .isEqualTo("rwx------");
        try (Stream<Path> files = Files.list(scratch)) {
            assertThat(files)
                    .filteredOn(file -> file.toString().endsWith(".lock"))
                    .hasSize(1);
        }
    }

    @Test
    void linkInItsPlaceIsNotFollowed() throws IOException {
        Path elsewhere = Files.createDirectory(directory.resolve("elsewhere"));
        Path precious = Files.writeString(elsewhere.resolve("precious"), "text");
        try (Scratch scratch = Scratch.in(directory.toString(), "dispatchery-")) {
            Path name = scratch.get();
            Scratch.delete(name);
            Files.createSymbolicLink(name, elsewhere);

            assertThatThrownBy(scratch::get).hasMessageContainingAll(name.toString(), "scratch.dir");
        }
        assertThat(elsewhere.toFile().listFiles()).containsExactly(precious.toFile());
    }

    @Test
    void anotherUsersDirectoryInItsPlaceIsNeitherUsedNorDeleted() throws IOException {
        assumeTrue(System.getProperty("user.name").equals("root"), "only root can give a file away");
        Path name;
        try (Scratch scratch = Scratch.in(directory.toString(), "dispatchery-")) {
            name = scratch.get();
            Scratch.delete(name);
            Files.setAttribute(Files.createDirectory(name), "unix:uid", 12_345);

            assertThatThrownBy(scratch::get).hasMessageContaining("another user");
        }
        assertThat(name).isEmptyDirectory();
    }
}
