package io.dispatchery.clusters;

import static io.dispatchery.clusters.Kubernetes.kubectl;
import static io.dispatchery.clusters.Kubernetes.template;
import static io.dispatchery.clusters.Shell.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dispatchery.api.job.Needs;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KubernetesIT extends Scenario {
    private static final String TEMPLATE = "kubernetes.pod.template";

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
    void invalidPodOrImageNameIsNotWaitedOut() {
        assertFailure(Map.of(TEMPLATE, template("dnsPolicy: Odd")))
                .hasMessageContainingAll("2 executors in a row", "spec.dnsPolicy");
        assertFailure(Map.of("kubernetes.image", "localhost/UPPER:1", "executor.start.failures", "1"))
                .hasMessageContainingAll("an executor failed to start", "InvalidImageName");
        assertFailure(Map.of(TEMPLATE, template("hostNetwrk: true")))
                .hasMessageContainingAll("unknown field", "spec.hostNetwrk");
    }

    @Test
    void exceededQuotaIsNamedAndWaitedOut() throws Exception {
        kubectl("create", "quota", "tight", "--hard=pods=0");
        try {
            kubectl("wait", "quota/tight", "--for=jsonpath={.status.used.pods}=0", "--timeout=2m");
            assertFailure(Map.of("executor.refusal.timeout", "500ms")).hasMessageContaining("exceeded quota: tight");
            try (Dispatchery cluster = start(Map.of("executor.start.failures", "1"))) {
                Job<Long> job = cluster.range(3, 1).countAsync();
                awaitExplanation(job, "exceeded quota: tight");
                kubectl("delete", "quota", "tight");
                assertThat(job.get()).isEqualTo(3);
            }
        } finally {
            kubectl("delete", "quota", "tight", "--ignore-not-found");
        }
    }

    @Test
    void kubeletsRejectionIsARefusal() {
        String tooLarge = template(yaml -> yaml.replace("100m", "9000"), "nodeName: localhost");
        assertFailure(Map.of(TEMPLATE, tooLarge, "executor.refusal.timeout", "250ms"))
                .hasMessageContainingAll("executor.refusal.timeout", "OutOfcpu");
    }

    @Test
    void podThatLacksAVolumeIsGivenUpWithItsEvents() throws Exception {
        String lacking = template(yaml -> yaml.replaceFirst("hostPath: \\{.*?}", "configMap: {name: absent}"));
        try (Dispatchery cluster =
                start(Map.of(TEMPLATE, lacking, "kubernetes.start.timeout", "2s", "executor.start.failures", "1"))) {
            // A slow kubelet may have no event yet, and then the next job tries again.
            Shell.awaitSize(
                    1,
                    () -> Stream.of(catchThrowable(() -> cluster.range(1, 1).count())
                                    .getMessage())
                            .filter(message -> message.contains("is stuck on node localhost"))
                            .filter(message -> message.contains("configmap \"absent\" not found"))
                            .toList());
        }
    }

    /** The second node has no kubelet, and the template prefers it. */
    @Test
    void nodeThatLostAPodIsPassedOver(@TempDir Path directory) throws Exception {
        Path node = Files.writeString(directory.resolve("node.yaml"), """
                apiVersion: v1
                kind: Node
                metadata: {name: broken, labels: {liked: much}}
                status: {capacity: {cpu: 64, memory: 1Ti, ephemeral-storage: 1Ti, pods: 100}}
                """);
        String preferring = template(
                "tolerations: [{operator: Exists}]",
                "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution:"
                        + " [{weight: 10, preference: {matchExpressions: [{key: liked, operator: Exists}]}}]}}");
        kubectl("create", "-f", node.toString());
        try (Dispatchery cluster = start(Map.of(TEMPLATE, preferring))) {
            Job<Long> job = cluster.range(3, 1).countAsync();
            Shell.awaitSize(1, () -> kubectl("get", "pods", "-oname", "--field-selector=spec.nodeName=broken"));
            kubectl("delete", "pod", "--force", Kubernetes.pod(cluster.driver().applicationId(), "1"));
            assertThat(job.get()).isEqualTo(3);
        } finally {
            kubectl("delete", "node", "broken");
        }
    }

    @Test
    void executorHasThePodsCoresAndScratchSpace() throws Exception {
        try (Dispatchery cluster = start(Map.of("executor.cores", "37"))) {
            assertThat(cluster.range(1, 1)
                            .map(n -> Runtime.getRuntime().availableProcessors())
                            .collect())
                    .containsExactly(37);
            // The cache is larger than the heap, so it spills.
            Dataset<byte[]> large = cluster.range(160, 160)
                    .map(n -> {
                        byte[] noise = new byte[1 << 20];
                        new Random(n).nextBytes(noise);
                        return noise;
                    })
                    .needing(Needs.ONE_CORE.withCores(37))
                    .cache();
            assertThat(large.count()).isEqualTo(160);
            String measure = "du -cm \"$0\"/kubelet/pods/*/volumes/kubernetes.io~empty-dir | tail -1 | cut -f1";
            assertThat(Integer.parseInt(
                            Shell.run("sh", "-c", measure, Manager.directory().toString())
                                    .get(0)))
                    .as("the mebibytes in the pod's emptyDir")
                    .isGreaterThan(32);
        }
    }

    /** The server's usual certificate is not for the URL's host, and it shows the other only to those who ask for its name. */
    @ParameterizedTest
    @ValueSource(strings = {"-algorithm ed25519", "-algorithm ec -pkeyopt ec_paramgen_curve:P-256", "-algorithm rsa"})
    void kubeconfigMayHaveAServerNameAndAnyKindOfKey(String key, @TempDir Path directory) throws Exception {
        Shell.run(
                "sh",
                "-ec",
                """
                cd "$1"
                openssl genpkey -quiet $2 -out key.pem
                openssl req -x509 -key key.pem -CA "$3/cert.pem" -CAkey "$3/key.pem" -out cert.pem \\
                  -subj /CN=system:serviceaccount:default:dispatchery-driver
                cat "$3/cert.pem" "$3/named.pem" > servers.pem
                """,
                "sh",
                directory.toString(),
                key,
                Manager.directory().toString());
        assertThatCode(() -> start(kubeconfig(directory, "localhost", "api.dispatchery.test"))
                        .close())
                .doesNotThrowAnyException();
        assertThatCode(() ->
                        start(kubeconfig(directory, "localhost", "127.0.0.1")).close())
                .doesNotThrowAnyException();
        assertFailure(kubeconfig(directory, "127.0.0.1", "other.dispatchery.test"))
                .hasMessageContaining("other.dispatchery.test");
    }

    private static Map<String, String> kubeconfig(Path directory, String host, String serverName) throws Exception {
        String server = kubectl("config", "view", "-ojsonpath={.clusters[0].cluster.server}")
                .get(0);
        Path file = Files.writeString(
                directory.resolve("config"), """
                apiVersion: v1
                kind: Config
                clusters: [{name: t, cluster: {server: "%s", tls-server-name: "%s", certificate-authority: servers.pem}}]
                users: [{name: t, user: {client-certificate: cert.pem, client-key: key.pem}}]
                contexts: [{name: t, context: {cluster: t, user: t}}]
                current-context: t
                """.formatted(server.replace("127.0.0.1", host), serverName));
        return Map.of("kubernetes.config", file.toString());
    }

    private static void awaitExplanation(Job<?> job, String words) throws Exception {
        Shell.awaitSize(
                1,
                () -> Stream.of(job.explain())
                        .filter(text -> text.contains(words))
                        .toList());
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
    void executorIsReplacedAheadOfItsPodsDeadline() throws Exception {
        try (Dispatchery cluster = start(Map.of(TEMPLATE, template("activeDeadlineSeconds: 24")))) {
            awaitRemoval("replaced ahead of its time limit");
            assertThat(cluster.range(3, 1).count()).isEqualTo(3);
        }
    }

    @Test
    void podThatIsWithdrawnWhileTheApiServerIsAwayIsDeletedLater() throws Exception {
        try (Dispatchery cluster = start(Map.of("executors", "2", TEMPLATE, template("nodeSelector: {has: none}")))) {
            String second = Kubernetes.pod(cluster.driver().applicationId(), "2");
            Callable<List<?>> found = () -> kubectl("get", "pod", second, "--ignore-not-found", "-oname");
            Shell.awaitSize(1, found);
            Kubernetes.host("stop_api");
            try {
                cluster.resize(1);
                cluster.resize(2);
                awaitExplanation(cluster.range(1, 1).countAsync(), "cannot create a Pod");
            } finally {
                Kubernetes.host("start_api");
            }
            Shell.awaitSize(0, found);
        }
    }

    @Test
    void requestsAndTheWatchSurviveAnApiServerThatIsAway() throws Exception {
        try (Dispatchery cluster = start(Map.of())) {
            cluster.awaitExecutors(1, PATIENCE);
            Job<Long> gang;
            Kubernetes.host("stop_api");
            try {
                cluster.resize(2);
                gang = cluster.range(2, 2).needing(Needs.ONE_CORE.asGang()).countAsync();
                awaitExplanation(gang, "will be asked again: cannot create a Pod");
            } finally {
                Kubernetes.host("start_api");
            }
            assertThat(gang.get()).isEqualTo(2);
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
