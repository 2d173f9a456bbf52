package io.dispatchery.clusters;

import static io.dispatchery.clusters.Kubernetes.kubectl;
import static io.dispatchery.clusters.Shell.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KubernetesIT extends Scenario {
    KubernetesIT() {
        super(new Kubernetes());
    }

    @Test
    void missingImageIsNamed() {
        assertFailure(Map.of("kubernetes.image", "localhost/absent:1", "executor.start.failures", "1"))
                .hasMessageContaining("ErrImageNeverPull")
                .hasMessageContaining("localhost/absent:1");
    }

    @Test
    void missingRightIsNamed() {
        assertFailure(Map.of("kubernetes.namespace", "kube-system")).hasMessageContaining("pods is forbidden");
    }

    @Test
    void exceededQuotaIsNamed() throws Exception {
        kubectl("create", "quota", "tight", "--hard=pods=0");
        try {
            kubectl("wait", "quota/tight", "--for=jsonpath={.status.used.pods}=0", "--timeout=2m");
            assertFailure(Map.of()).hasMessageContaining("exceeded quota: tight");
        } finally {
            kubectl("delete", "quota", "tight");
        }
    }

    @Test
    void outOfMemoryKillIsNamed() throws Exception {
        assertMemoryHogFails(Map.of()).hasMessageContaining("ran alone");
        awaitRemoval("OOMKilled");
    }

    @Test
    void evictionDrainsTheExecutorAndIsNamed(@TempDir Path directory) throws Exception {
        try (Dispatchery cluster = start(Map.of("executors", "2"))) {
            cluster.awaitExecutors(2, PATIENCE);
            Dataset<Long> makers =
                    cluster.range(8, 8).map(number -> System.nanoTime()).cache();
            List<Long> made = makers.collect();

            String pod = Kubernetes.pod(cluster.driver().applicationId(), "1");
            Path eviction = Files.writeString(directory.resolve("eviction.json"), """
                    {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "%s"}}""".formatted(pod));
            kubectl("create", "--raw=/api/v1/namespaces/default/pods/" + pod + "/eviction", "-f", eviction.toString());
            awaitRemoval("EvictionByEvictionAPI");
            assertThat(makers.collect())
                    .as("blocks are handed over, not made again")
                    .isEqualTo(made);
        }
    }

    @Test
    void driversPodTakesItsExecutorsAndSecretWithIt() throws Exception {
        String overrides = "--overrides={\"spec\": {\"hostNetwork\": true}}";
        kubectl("run", "driver", "--image=localhost/java:17", "--image-pull-policy=Never", overrides);
        try (Dispatchery cluster = start(Map.of("kubernetes.driver.pod", "driver"))) {
            cluster.awaitExecutors(1, PATIENCE);
            assertThat(kubectl(
                            "get",
                            "pods,secrets",
                            "--selector=dispatchery.io/application",
                            "-ojsonpath={.items[*].metadata.ownerReferences[*].name}"))
                    .containsExactly("driver driver");
            kubectl("delete", "pod", "driver", "--now");
            awaitRemoval("was deleted");
            Shell.awaitSize(0, () -> kubectl("get", "secrets", "-oname"));
        }
    }

    @Test
    void watchSurvivesARestartOfTheApiServer() throws Exception {
        try (Dispatchery cluster = start(Map.of())) {
            cluster.awaitExecutors(1, PATIENCE);
            Shell.run(
                    Manager.PROJECT.resolve(".ci/hosts/kubernetes.sh").toString(),
                    "restart_api",
                    Manager.directory().toString());
            kubectl(
                    "delete",
                    "pod",
                    "--wait=false",
                    Kubernetes.pod(cluster.driver().applicationId(), "1"));
            awaitRemoval("was deleted");
            assertThat(cluster.range(3, 1).count()).isEqualTo(3);
        }
    }
}
