package io.dispatchery.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The installed command, in real processes. Making an archive takes seconds, so the tests start from copies of one. */
class ClassArchiveTest {
    private static final Path JAVA = Path.of(System.getProperty("java.home"));
    private static final String FROM_ARCHIVE = " source: shared objects file";
    private static final List<String> RUN = List.of("run", "pi", "--samples", "1", "--set", "progress=off");

    private static Path install;
    private static Path made;

    private Path home;
    private Path cache;
    private Path archive;

    @BeforeAll
    static void installAndRunTwiceAtOnce(@TempDir Path directory) throws Exception {
        assumeTrue(Files.exists(JAVA.resolve("lib/server/classes.jsa")), "this Java shares no class data");
        install = directory.resolve("install");
        Path lib = Files.createDirectories(install.resolve("lib"));
        Files.copy(
                Path.of("src/main/bin/dispatchery"),
                Files.createDirectory(install.resolve("bin")).resolve("dispatchery"));
        int number = 0;
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            Path jar = lib.resolve(number++ + ".jar");
            if (entry.endsWith(".jar")) {
                Files.copy(Path.of(entry), jar);
            } else if (Path.of(entry).endsWith("classes")) {
                ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(System.out, System.err, "c0f", jar.toString(), "-C", entry, ".");
            }
        }

        Path firstHome = Files.createDirectory(directory.resolve("my home"));
        Map<String, String> environment = Map.of("HOME", firstHome.toString());
        for (Process run : List.of(start(environment, RUN), start(environment, RUN))) {
            assertThat(output(run)).matches("[04]\\.0");
        }
        made = awaitArchive(firstHome.resolve(".cache/dispatchery"));
    }

    @BeforeEach
    void copyTheArchive(@TempDir Path directory) throws IOException {
        home = directory.toRealPath();
        cache = home.resolve(".cache/dispatchery");
        archive = cache.resolve(made.getParent().getParent().relativize(made));
        Files.createDirectories(
                archive.getParent(),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Files.copy(made, archive);
    }

    @Test
    void driverAndExecutorsLoadTheirClassesFromIt() throws Exception {
        assertDriverAndExecutorUseAnArchive(JAVA);
    }

    @Test
    void anotherJavaGetsItsOwnAndOnlyTheFourNewestStay() throws Exception {
        List<Path> others = list(JAVA.getParent()).stream()
                .filter(ClassArchiveTest::isJava25)
                .toList();
        assumeTrue(!others.isEmpty() && !isJava25(JAVA), "there is no Java 25 beside this one");
        for (int age = 1; age <= 5; age++) {
            makeOlder(Files.createDirectory(cache.resolve(age + "-classes")), Duration.ofDays(age));
        }
        Files.delete(archive);

        assertThat(run(Map.of("JAVA_HOME", others.get(0).toString()), RUN)).matches("[04]\\.0");

        Path own = awaitArchive(cache).getParent();
        assertThat(list(cache))
                .containsExactlyInAnyOrder(
                        own, archive.getParent(), cache.resolve("1-classes"), cache.resolve("2-classes"));
        assertDriverAndExecutorUseAnArchive(others.get(0));
        assertThat(run(
                        Map.of(
                                "JAVA_HOME",
                                others.get(0).toString(),
                                "JAVA_OPTS",
                                "-XX:+UseZGC --add-modules=java.sql"),
                        List.of("--version")))
                .matches("dispatchery .*");
    }

    @Test
    void truncatedArchiveIsDeletedUnread() throws Exception {
        byte[] whole = Files.readAllBytes(archive);
        Files.delete(archive);
        Files.write(archive, Arrays.copyOf(whole, whole.length / 2));

        assertThat(usesArchive(Map.of())).isFalse();
        assertThat(cache).isEmptyDirectory();
    }

    @Test
    void damagedArchiveIsDeletedUnread() throws Exception {
        byte[] bytes = Files.readAllBytes(archive);
        Arrays.fill(bytes, bytes.length / 4, bytes.length / 2, (byte) 0);
        Files.delete(archive);
        Files.write(archive, bytes);

        assertThat(usesArchive(Map.of())).isFalse();
        assertThat(cache).isEmptyDirectory();
    }

    @Test
    void whatAKilledAttemptLeftIsReplaced() throws Exception {
        Path left = Files.createDirectory(archive.resolveSibling("work.killed"));
        Files.move(archive, left.resolve("new"));
        makeOlder(archive.getParent(), Duration.ofHours(1));

        assertThat(run(Map.of(), RUN)).matches("[04]\\.0");

        awaitArchive(cache);
        assertThat(left).doesNotExist();
        assertThat(usesArchive(Map.of())).isTrue();
    }

    @Test
    void archiveIsNotUsedWithOtherJars() throws Exception {
        Path other = home.resolve("other");
        Files.copy(
                install.resolve("bin/dispatchery"),
                Files.createDirectories(other.resolve("bin")).resolve("dispatchery"));
        Path lib = Files.createDirectory(other.resolve("lib"));
        for (Path jar : list(install.resolve("lib"))) {
            Files.createSymbolicLink(lib.resolve(jar.getFileName()), jar);
        }
        Map<String, String> environment = Map.of("HOME", home.toString(), "JAVA_OPTS", "-XX:+PrintCommandLineFlags");

        assertThat(output(start(other, environment, List.of("--version")))).doesNotContain("SharedArchiveFile");
        assertThat(output(start(environment, List.of("--version")))).contains("SharedArchiveFile");
    }

    @Test
    void archiveThatOthersCouldReplaceIsNotUsed() throws Exception {
        for (Path directory : List.of(cache, home)) {
            Files.setPosixFilePermissions(
                    directory, PosixFilePermissions.fromString(directory.equals(cache) ? "rwxrwx---" : "rwx---rwx"));
            assertThat(usesArchive(Map.of())).as(directory.toString()).isFalse();
            Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
        }
        assertThat(usesArchive(Map.of())).isTrue();
    }

    @Test
    void itCanBeTurnedOffAndNeedsNoHome() throws Exception {
        assertThat(usesArchive(Map.of("DISPATCHERY_CLASS_ARCHIVE", "off"))).isFalse();
        assertThat(output(start(Map.of(), List.of("--version")))).matches("dispatchery .*");
        assertThat(usesArchive(Map.of("HOME", home.resolve("missing").toString())))
                .isFalse();
        assertThat(home.resolve("missing")).doesNotExist();
    }

    @Test
    void usersOwnChoiceOfClassDataStands() throws Exception {
        assertThat(run(Map.of("JAVA_OPTS", "-Xshare:on -XX:+PrintCommandLineFlags"), List.of("--version")))
                .doesNotContain("SharedArchiveFile");
        assertThat(classesOfExecutor(Map.of(), "-Xshare:on"))
                .contains("java.lang.Object" + FROM_ARCHIVE)
                .doesNotContain("ExecutorMain" + FROM_ARCHIVE);
    }

    private void assertDriverAndExecutorUseAnArchive(Path java) throws Exception {
        Path log = home.resolve("driver.log");
        Map<String, String> environment = Map.of("JAVA_HOME", java.toString(), "JAVA_OPTS", logOfClasses(log));
        assertThat(classesOfExecutor(environment, "")).contains("ExecutorMain" + FROM_ARCHIVE);
        assertThat(Files.readString(log)).contains("Scheduler" + FROM_ARCHIVE);
    }

    private String classesOfExecutor(Map<String, String> environment, String option) throws Exception {
        Path log = home.resolve("executor.log");
        List<String> arguments = new ArrayList<>(RUN);
        arguments.addAll(
                List.of("--backend", "process", "--set", "executor.java.options=" + option + " " + logOfClasses(log)));
        assertThat(run(environment, arguments)).matches("[04]\\.0");
        return Files.readString(log);
    }

    private boolean usesArchive(Map<String, String> variables) throws Exception {
        Path log = home.resolve("version.log");
        Map<String, String> environment = new HashMap<>(variables);
        environment.put("JAVA_OPTS", logOfClasses(log));
        assertThat(run(environment, List.of("--version"))).matches("dispatchery .*");
        return Files.readString(log).contains(Main.class.getName() + FROM_ARCHIVE);
    }

    private static String logOfClasses(Path file) {
        return "-Xlog:class+load:file=" + file + "::filecount=0";
    }

    private String run(Map<String, String> variables, List<String> arguments) throws Exception {
        Map<String, String> environment = new HashMap<>(variables);
        environment.putIfAbsent("HOME", home.toString());
        return output(start(environment, arguments));
    }

    private static Process start(Map<String, String> environment, List<String> arguments) throws IOException {
        return start(install, environment, arguments);
    }

    private static Process start(Path installed, Map<String, String> environment, List<String> arguments)
            throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder("sh", installed.resolve("bin/dispatchery").toString());
        builder.command().addAll(arguments);
        builder.environment().clear();
        builder.environment().put("JAVA_HOME", JAVA.toString());
        builder.environment().putAll(environment);
        return builder.redirectErrorStream(true).start();
    }

    /** Gives both streams of a command that succeeds, so that a warning shows. */
    private static String output(Process command) throws InterruptedException {
        String output = String.join("\n", command.inputReader().lines().toList());
        assertThat(command.waitFor()).as(output).isZero();
        return output;
    }

    /** Waits until the background process, which tells nobody, has made an archive and cleared up. */
    private static Path awaitArchive(Path directory) throws InterruptedException {
        while (true) {
            for (Path entry : list(directory)) {
                List<Path> files = list(entry);
                if (files.size() == 1 && files.get(0).toString().endsWith(".jsa")) {
                    return files.get(0);
                }
            }
            Thread.sleep(20);
        }
    }

    private static List<Path> list(Path directory) {
        File[] files = directory.toFile().listFiles();
        return files == null ? List.of() : Stream.of(files).map(File::toPath).toList();
    }

    private static void makeOlder(Path path, Duration age) throws IOException {
        Files.setLastModifiedTime(path, FileTime.from(Instant.now().minus(age)));
    }

    private static boolean isJava25(Path java) {
        try {
            return Files.readString(java.resolve("release")).contains("JAVA_VERSION=\"25");
        } catch (IOException notAJava) {
            return false;
        }
    }
}
