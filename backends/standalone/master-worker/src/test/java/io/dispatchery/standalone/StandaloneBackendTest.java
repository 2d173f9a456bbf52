package io.dispatchery.standalone;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.backend.standalone.StandaloneSchedulerBackend;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ClusterStatus;
import io.dispatchery.standalone.master.Master;
import io.dispatchery.standalone.worker.Worker;
import io.dispatchery.testkit.contract.SchedulerBackendContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** The contract, against a Master and a Worker in another JVM. */
class StandaloneBackendTest extends SchedulerBackendContract {
    private static final ClassLoader LOADER = StandaloneBackendTest.class.getClassLoader();
    private static Process cluster;
    private static Map<String, String> settings;

    @BeforeAll
    static void startCluster(@TempDir Path directory) throws IOException {
        Path secret = Files.writeString(directory.resolve("secret"), "the-secret-of-the-test-cluster");
        Path log = directory.resolve("log");
        cluster = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Cluster.class.getName(),
                        secret.toString(),
                        directory.toString())
                .redirectError(log.toFile())
                .start();
        String master = cluster.inputReader().readLine();
        assertThat(master).as(Files.readString(log)).isNotNull();
        settings = Map.of("standalone.secret.file", secret.toString(), "standalone.masters", master);
    }

    @AfterAll
    static void stopCluster() throws Exception {
        cluster.getOutputStream().close();
        cluster.waitFor();
    }

    /** Prints the Master's address, and runs until its input ends. The arguments are the secret's file and a directory. */
    static final class Cluster {
        public static void main(String[] arguments) throws Exception {
            Map<String, String> given = new HashMap<>(Map.of(
                    "standalone.secret.file",
                    arguments[0],
                    "scratch.dir",
                    arguments[1],
                    "standalone.worker.cores",
                    "2",
                    "port",
                    "0"));
            try (Master master = new Master(Settings.of(given), LOADER)) {
                given.put("standalone.masters", "127.0.0.1:" + master.url().getPort());
                try (Worker worker = new Worker(Settings.of(given), LOADER, List.of())) {
                    System.out.println(given.get("standalone.masters"));
                    System.in.readAllBytes();
                }
            }
        }
    }

    @Override
    protected SchedulerBackend.Provider provider() {
        return new StandaloneSchedulerBackend.Provider();
    }

    @Override
    protected Map<String, String> settings() {
        return settings;
    }

    @Override
    protected List<String> leftovers() throws InterruptedException {
        try (Operator operator = new Operator(Settings.of(settings()), LOADER)) {
            ClusterStatus status = operator.status();
            return Stream.concat(status.applications().stream(), status.workers().get(0).executors().stream())
                    .map(Object::toString)
                    .toList();
        }
    }
}
