package io.dispatchery.clusters;

import static io.dispatchery.clusters.Kubernetes.kubectl;
import static io.dispatchery.clusters.Shell.awaitSize;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.dispatchery.clusters.program.PodProgram;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The driver runs in a pod as docs/clusters.md says: on the pod network, with its service account and no pod template. */
class KubernetesDriverPodIT {
    private static final String IMAGE = "localhost/dispatchery:1";
    private static final String SUMS = "{0=1666683333, 1=1666616667, 2=1666650000}";
    private static final String OURS = "--selector=dispatchery.io/application";

    @TempDir
    Path directory;

    @AfterEach
    void nothingIsLeft() throws Exception {
        kubectl("delete", "pod,service", "driver", "--ignore-not-found", "--now");
        awaitSize(0, () -> kubectl("get", "pods,secrets", "-oname"));
    }

    @Test
    void driverOwnsItsExecutorsAndShufflesBetweenThem() throws Exception {
        FutureTask<List<String>> output = runDriver();
        awaitSize(
                2,
                () -> output.isDone()
                        ? fail("the driver ended: " + output.get())
                        : kubectl("get", "pods", OURS, "-oname"));
        assertThat(kubectl("get", "pods,secrets", OURS, "-ojsonpath={.items[*].metadata.ownerReferences[*].name}"))
                .containsExactly("driver driver driver");
        Files.createFile(directory.resolve("go"));
        assertThat(output.get()).contains(SUMS);
        assertThat(new Kubernetes().leftovers())
                .as("what the driver left, while its pod is still there")
                .isEmpty();
    }

    /** Executors fail to start until the Service leads to the driver. The driver sees them all come from the proxy. */
    @Test
    void executorsReachADriverBehindAServiceAndListenOnTheirPort() throws Exception {
        kubectl("create", "service", "clusterip", "driver", "--tcp=80:7077");
        String service = kubectl("get", "service", "driver", "-ojsonpath={.spec.clusterIP}")
                .get(0);
        FutureTask<List<String>> output = runDriver(
                "port=7077",
                "advertised.host=" + service,
                "advertised.port=80",
                "executor.ports=7100",
                "executor.start.failures=1000");
        Callable<List<?>> address =
                () -> kubectl("get", "pod", "driver", "--ignore-not-found", "-ojsonpath={.status.podIP}");
        awaitSize(1, address);
        Kubernetes.host("forward", service + ":80", address.call().get(0) + ":7077");
        Files.createFile(directory.resolve("go"));
        assertThat(output.get()).contains(SUMS, "driver at " + service + ":80", "executors at [7100]");
    }

    private FutureTask<List<String>> runDriver(String... settings) {
        FutureTask<List<String>> output = new FutureTask<>(() -> kubectl(command(settings)));
        new Thread(output).start();
        return output;
    }

    private String[] command(String... settings) throws Exception {
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
        Submission.jar(directory);
        String overrides = """
                {"spec": {"serviceAccountName": "dispatchery-driver",
                  "volumes": [{"name": "program", "hostPath": {"path": "%s"}}],
                  "containers": [{"name": "driver", "volumeMounts": [{"name": "program", "mountPath": "/program"}]}]}}
                """.formatted(directory);
        List<String> command = new ArrayList<>(List.of(
                "run",
                "driver",
                "--image=" + IMAGE,
                "--restart=Never",
                "--attach",
                "--override-type=strategic",
                "--overrides=" + overrides,
                "--",
                "submit",
                "--backend",
                "kubernetes",
                "--executors",
                "2",
                "--memory",
                "128m",
                "--set",
                "kubernetes.image=" + IMAGE));
        for (String setting : settings) {
            command.addAll(List.of("--set", setting));
        }
        command.addAll(List.of("--class", PodProgram.class.getName(), "/program/program.jar", "/program/go"));
        return command.toArray(String[]::new);
    }
}
