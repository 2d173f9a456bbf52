package io.dispatchery.tests.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.TextFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Executors run as {@code nobody} with a umask that lets no one else read, as they may under a cluster manager. */
class OtherAccountTest {
    private static final int NOBODY = 65534;
    private static final Path SETPRIV = Path.of("/usr/bin/setpriv");

    @TempDir
    Path directory;

    @Test
    void executorsOfAnotherAccountWriteWhereOnlyTheDriverMay() throws Exception {
        assumeTrue(
                System.getProperty("user.name").equals("root") && Files.isExecutable(SETPRIV), "only root can do this");
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
        Path fresh = directory.resolve("fresh");
        Path existing = Files.createDirectory(directory.resolve("existing"));
        Files.setPosixFilePermissions(existing, Files.getPosixFilePermissions(directory));
        File parent = directory.toFile();

        try (Dispatchery cluster =
                Dispatchery.builder().plugin(new AsNobody(directory)).start()) {
            assertThat(cluster.submit(parent::canWrite).get()).isFalse();
            cluster.range(4, 2).saveAsTextFile(fresh);
            cluster.range(4, 2).write(TextFiles.<Long>sink(existing).partitionedBy("half", n -> n / 2));
        }

        Path own = Files.createFile(directory.resolve("own"));
        for (Path part : List.of(fresh.resolve("part-00001"), existing.resolve("half=1/part-00001"))) {
            assertThat(part).hasContent("2\n3\n");
            assertThat(Files.getPosixFilePermissions(part).contains(PosixFilePermission.OTHERS_READ))
                    .as("others may read it if they may read the driver's own files")
                    .isEqualTo(Files.getPosixFilePermissions(own).contains(PosixFilePermission.OTHERS_READ));
        }
        assertThat(Files.getPosixFilePermissions(fresh)).doesNotContain(PosixFilePermission.OTHERS_WRITE);
    }

    private record AsNobody(Path directory) implements SchedulerBackend.Provider {
        @Override
        public String name() {
            return "as-nobody";
        }

        @Override
        public SchedulerBackend create(SchedulerBackend.Context context) {
            Map<String, Process> children = new ConcurrentHashMap<>();
            return new SchedulerBackend() {
                @Override
                public void start(ExecutorLaunch launch) throws IOException {
                    Path home = Files.createDirectory(directory.resolve("home-" + launch.executorId()));
                    Files.setAttribute(home, "unix:uid", NOBODY);
                    List<Path> classPath = new ArrayList<>();
                    for (Path entry : context.executorClassPath()) {
                        // The originals may be in a home directory that others cannot enter.
                        if (Files.exists(entry)) {
                            classPath.add(copy(entry, home.resolve(classPath.size() + ".jar")));
                        }
                    }
                    List<String> command = new ArrayList<>(List.of(
                            SETPRIV.toString(),
                            "--reuid=" + NOBODY,
                            "--regid=" + NOBODY,
                            "--clear-groups",
                            "sh",
                            "-c",
                            "umask 077 && exec \"$@\"",
                            "sh"));
                    String java = Path.of(System.getProperty("java.home"), "bin", "java")
                            .toString();
                    command.addAll(launch.fill("localhost", "")
                            .withHome(home.toString())
                            .command(java, classPath));
                    ProcessBuilder builder = new ProcessBuilder(command)
                            .directory(home.toFile())
                            .redirectErrorStream(true)
                            .redirectOutput(home.resolve("log").toFile());
                    builder.environment().putAll(launch.credentials());
                    Process child = builder.start();
                    children.put(launch.executorId(), child);
                    context.running(launch.executorId());
                    CompletableFuture<Void> unused = child.onExit()
                            .thenRun(() -> context.exited(
                                    launch.executorId(), ExitCause.failed("status " + child.exitValue())));
                }

                @Override
                public void stop(String executorId) {
                    children.get(executorId).destroyForcibly();
                }

                @Override
                public void close() {
                    children.values()
                            .forEach(child -> child.destroyForcibly().onExit().join());
                }
            };
        }

        private static Path copy(Path from, Path to) throws IOException {
            try (Stream<Path> paths = Files.walk(from)) {
                for (Path path : paths.toList()) {
                    Files.setAttribute(Files.copy(path, to.resolve(from.relativize(path))), "unix:uid", NOBODY);
                }
            }
            return to;
        }
    }
}
