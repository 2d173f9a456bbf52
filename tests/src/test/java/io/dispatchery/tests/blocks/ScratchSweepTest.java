package io.dispatchery.tests.blocks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.MoreCollectors;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.core.host.Kernel;
import io.dispatchery.tests.support.Processes;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A driver deletes the scratch files of dead drivers, and nothing else. */
class ScratchSweepTest {
    @TempDir
    Path scratch;

    /** A driver deletes the blocks of a dataset that has become unreachable. */
    private static Dataset<Long> cached;

    private final List<Process> drivers = new ArrayList<>();

    /** A local driver with blocks on disk, which sweeps once more for each byte of its input. */
    static final class Driver {
        public static void main(String[] arguments) throws IOException {
            try (Dispatchery cluster = withBlocksOnDisk(Path.of(arguments[0]))) {
                System.out.println("ready");
                while (System.in.read() >= 0) {
                    nextDriver(Path.of(arguments[0]));
                    System.out.println("ready");
                }
            }
        }

        private Driver() {}
    }

    private static Dispatchery withBlocksOnDisk(Path scratch) {
        Dispatchery cluster = Dispatchery.builder()
                .set("scratch.dir", scratch.toString())
                .set("memory.managed", "1k")
                .start();
        cached = cluster.range(10_000, 2).cache();
        cached.count();
        // If the dataset were dropped, this would lose its blocks in every run, not just in a few.
        System.gc();
        return cluster;
    }

    private static void nextDriver(Path scratch) {
        Dispatchery.builder().set("scratch.dir", scratch.toString()).start().close();
    }

    private Process startDriver(Path directory) throws IOException {
        Process driver = Processes.java(Driver.class, directory.toString());
        drivers.add(driver);
        awaitReady(driver);
        return driver;
    }

    private static void awaitReady(Process driver) {
        assertThat(driver.inputReader().lines().anyMatch("ready"::equals)).isTrue();
    }

    /** Returns the lock file that it has left. */
    private Path killedDriver(Path directory) throws Exception {
        startDriver(directory).destroyForcibly().waitFor();
        return lockIn(directory);
    }

    private static Path lockIn(Path directory) throws IOException {
        return filesIn(directory).stream()
                .filter(file -> file.toString().endsWith(".lock"))
                .collect(MoreCollectors.onlyElement());
    }

    private static List<Path> filesIn(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.sorted().toList();
        }
    }

    private void assertNextDriverLeavesAll(Path directory) throws IOException {
        List<Path> before = filesIn(scratch);
        nextDriver(directory);
        assertThat(filesIn(scratch))
                .isEqualTo(before)
                .anyMatch(file -> file.toString().endsWith(".block"));
    }

    @AfterEach
    void endDrivers() throws InterruptedException {
        for (Process driver : drivers) {
            driver.destroyForcibly().waitFor();
        }
    }

    @Test
    void killedDriversFilesGoButNotWhatItsLinksLeadTo() throws Exception {
        Path precious = Files.writeString(
                Files.createDirectory(scratch.resolve("dispatchery-1")).resolve("precious"), "text");
        Path left = killedDriver(scratch).getParent();
        Files.createSymbolicLink(left.resolve("link"), precious.getParent());
        Files.createSymbolicLink(Files.createDirectory(left.resolve("deeper")).resolve("link"), precious.getParent());

        nextDriver(scratch);

        assertThat(filesIn(scratch)).containsExactly(scratch, precious.getParent(), precious);
    }

    @Test
    void liveDriverInAnotherJvmKeepsItsFiles() throws Exception {
        startDriver(scratch);

        assertNextDriverLeavesAll(scratch);
    }

    @Test
    void liveDriverInAnotherContainerIsKnownByItsLockAloneWhichItsOwnSweepsDoNotRelease() throws Exception {
        Process driver = startDriver(scratch);
        driver.getOutputStream().write(0);
        driver.getOutputStream().flush();
        awaitReady(driver);
        Path lock = lockIn(scratch);

        rename(lock, "owner_" + driver.pid(), "owner_999999999");

        assertNextDriverLeavesAll(scratch);
    }

    @Test
    void liveDriverKeepsItsFilesThoughItsHostHasReleasedItsLock() throws Exception {
        try (Dispatchery live = withBlocksOnDisk(scratch)) {
            FileChannel.open(lockIn(scratch), StandardOpenOption.READ).close();
            List<Path> files = filesIn(scratch);

            assertNextDriverLeavesAll(scratch);
            startDriver(scratch);

            assertThat(filesIn(scratch)).containsAll(files);
        }
    }

    /** Another machine's kernel gives the file another device, and may not show its lock to this one. */
    @Test
    void freeLockIsNotBelievedIfItsOwnerSawAnotherFileOrTheDirectoryIsReachedByALink() throws Exception {
        Path lock = killedDriver(scratch);
        Path links = Files.createDirectory(scratch.resolve("links"));
        Files.createSymbolicLink(links.resolve("dispatchery-1"), lock.getParent());
        assertNextDriverLeavesAll(links);

        rename(lock, "_dev", "_dev1");
        assertNextDriverLeavesAll(scratch);
    }

    @Test
    void lockFromAnotherBootIsBelievedOnlyOnALocalDisk() throws Exception {
        assumeTrue(!Kernel.BOOT_ID.isEmpty(), "only Linux names its boots");
        Path lock = killedDriver(scratch);
        boolean disk = Files.getFileStore(lock).type().matches("ext4|xfs|btrfs|overlay");
        assumeTrue(disk || Files.getFileStore(lock).type().equals("tmpfs"), "the kind of file system is known");

        rename(lock, Kernel.BOOT_ID, "another-boot");
        nextDriver(scratch);

        assertThat(Files.exists(lock.getParent())).isEqualTo(!disk);
    }

    @Test
    void anotherUsersFilesStay() throws Exception {
        assumeTrue(System.getProperty("user.name").equals("root"), "only root can give a file away");

        Files.setAttribute(killedDriver(scratch).getParent(), "unix:uid", 12_345);

        assertNextDriverLeavesAll(scratch);
    }

    private static void rename(Path lock, String part, String replacement) throws IOException {
        String name = lock.getFileName().toString();
        assertThat(name).contains(part);
        Files.move(lock, lock.resolveSibling(name.replace(part, replacement)));
    }
}
