package io.dispatchery.backend.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.settings.Settings;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PreferredSchedulingTerm;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestsTest {
    private static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();
    private static final ExecutorLaunch LAUNCH = ExecutorLaunch.builder("app-1", "7")
            .profile(ExecutorProfile.of(2, 1L << 30))
            .javaOptions(List.of("-Da=$(HOME) on {{HOSTNAME}}"))
            .mainClass("Main")
            .environment(Map.of("A", "$$ {{EXECUTOR_ID}}"))
            .credentials(Map.of("SECRET", "hush"))
            .build();

    @TempDir
    Path directory;

    @Test
    void imageAloneMakesAPod() {
        Pod pod = pod(Map.of("kubernetes.image", "image"));
        Container container = pod.getSpec().getContainers().get(0);
        assertThat(container.getCommand())
                .containsExactly(
                        "java",
                        "-XX:ActiveProcessorCount=2",
                        "-Da=$$(HOME) on $(DISPATCHERY_HOSTNAME)",
                        "-cp",
                        "/opt/dispatchery/lib/*",
                        "Main",
                        "--set",
                        "scratch.dir=/var/dispatchery/scratch");
        assertThat(container.getEnv()).contains(new EnvVar("A", "$$$$ 7", null));
        assertThat(container.getResources().getRequests())
                .isEqualTo(Map.of("cpu", new Quantity("2"), "ephemeral-storage", new Quantity("1Gi")));
        assertThat(container.getResources().getLimits()).isEqualTo(Map.of("memory", new Quantity("1408Mi")));
        assertThat(pod.getSpec().getAutomountServiceAccountToken()).isFalse();
        assertThat(pod.getMetadata().getOwnerReferences().get(0).getKind()).isEqualTo("Secret");
        assertThat(SERIALIZATION.asJson(pod)).doesNotContain("hush");
    }

    @Test
    void templateKeepsWhatTheBackendDoesNotNeed() throws Exception {
        Path template = Files.writeString(directory.resolve("pod.yaml"), """
                apiVersion: v1
                kind: Pod
                metadata: {name: mine, labels: {team: a}}
                spec:
                  restartPolicy: Always
                  containers:
                    - {name: sidecar, image: proxy}
                    - name: executor
                      image: own
                      args: [unwanted]
                      env: [{name: A, value: old}, {name: B, value: kept}]
                      resources: {limits: {cpu: 500m}, requests: {memory: 4Gi}}
                """);
        Pod pod = pod(Map.of("kubernetes.pod.template", template.toString()));
        Container executor = pod.getSpec().getContainers().get(1);
        assertThat(pod.getMetadata().getName()).isEqualTo("dispatchery-app-1-7");
        assertThat(pod.getMetadata().getLabels()).containsEntry("team", "a");
        assertThat(pod.getSpec().getRestartPolicy()).isEqualTo("Never");
        assertThat(pod.getSpec().getContainers().get(0).getCommand()).isEmpty();
        assertThat(executor.getImage()).isEqualTo("own");
        assertThat(executor.getArgs()).isEmpty();
        assertThat(executor.getEnv())
                .extracting(EnvVar::getValue)
                .contains("kept")
                .doesNotContain("old");
        assertThat(executor.getResources().getRequests()).containsOnlyKeys("memory", "ephemeral-storage");
        assertThat(executor.getResources().getLimits()).containsOnlyKeys("cpu");
    }

    @Test
    void jvmIsSizedForTheTemplatesCores() {
        Map.of("limits: {cpu: 500m}", 1, "limits: {cpu: 6}", 6, "requests: {cpu: 100m}", 2, "requests: {cpu: 3500m}", 4)
                .forEach((resources, cores) -> assertThat(
                                executor("resources: {" + resources + "}", "").getCommand())
                        .contains("-XX:ActiveProcessorCount=" + cores));
    }

    @Test
    void memoryLimitBelowTheHeapIsRefusedAtTheStart() {
        assertThatThrownBy(() -> manifests("resources: {limits: {memory: 1G}}", "", Map.of()))
                .hasMessageContaining("limits memory to 1G, which is below the heap of 1024Mi");
        assertThatThrownBy(() -> manifests("", "resources: {limits: {memory: 512Mi}}", Map.of()))
                .hasMessageContaining("limits memory to 512Mi");
        assertThatThrownBy(() -> manifests("resources: {limits: {memory: 2gb}}", "", Map.of()))
                .hasMessageContaining("has \"2gb\" for a quantity");
        assertThat(executor("resources: {limits: {memory: 1200Mi}}", "")
                        .getResources()
                        .getLimits())
                .containsEntry("memory", new Quantity("1200Mi"));
    }

    @Test
    void gpusThatThePodDoesNotAskForAreRefused() {
        Map<String, String> two = Map.of("executor.resources", "gpu=0,1");
        assertThatThrownBy(() -> manifests("", "", two)).hasMessageContaining("names 2 GPUs, and the pod asks for 0");
        assertThatThrownBy(() -> manifests("resources: {limits: {cpu: 8, nvidia.com/gpu: 1}}", "", two))
                .hasMessageContaining("asks for 1");
        for (String given : List.of("limits: {amd.com/gpu: 2}", "claims: [{name: gpus}]")) {
            assertThatCode(() -> manifests("resources: {" + given + "}", "", two))
                    .doesNotThrowAnyException();
        }
    }

    @Test
    void scratchSpaceIsAddedUnlessItIsGiven() {
        String atTmp = "volumeMounts: [{name: t, mountPath: /tmp}]";
        Container named = executor("volumeMounts: [{name: scratch, mountPath: /ssd}]", "");
        assertThat(named.getCommand()).endsWith("scratch.dir=/ssd");
        assertThat(named.getVolumeMounts()).hasSize(1);
        assertThat(named.getResources().getRequests()).containsOnlyKeys("cpu");
        assertThat(executor(atTmp, "volumes: [{name: t, emptyDir: {}}]").getCommand())
                .endsWith("scratch.dir=/tmp");
        assertThat(executor(atTmp, "volumes: [{name: t, emptyDir: {medium: Memory}}]")
                        .getCommand())
                .endsWith("scratch.dir=/var/dispatchery/scratch");
        assertThat(executor("resources: {limits: {ephemeral-storage: 100Mi}}", "")
                        .getResources()
                        .getRequests())
                .containsOnlyKeys("cpu");

        PodSpec chosen =
                pod(Map.of("kubernetes.image", "i", "scratch.dir", "/own")).getSpec();
        assertThat(chosen.getVolumes()).isEmpty();
        assertThat(chosen.getContainers().get(0).getCommand()).endsWith("Main");
        PodSpec unbooked = pod(Map.of("kubernetes.image", "i", "kubernetes.scratch.size", "0"))
                .getSpec();
        assertThat(unbooked.getVolumes()).hasSize(1);
        assertThat(unbooked.getContainers().get(0).getResources().getRequests()).containsOnlyKeys("cpu");
    }

    @Test
    void avoidedNodesJoinTheTemplatesAffinity() {
        Manifests manifests = manifests("", """
                affinity: {podAntiAffinity: {}, nodeAffinity: {
                    requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []},
                    preferredDuringSchedulingIgnoredDuringExecution: [{weight: 5}]}}""", Map.of());
        Affinity given = pod(manifests, LAUNCH).getSpec().getAffinity();
        Affinity merged = pod(
                        manifests,
                        LAUNCH.toBuilder().avoidedNodes(List.of("a", "b")).build())
                .getSpec()
                .getAffinity();
        PreferredSchedulingTerm added = merged.getNodeAffinity()
                .getPreferredDuringSchedulingIgnoredDuringExecution()
                .remove(1);
        assertThat(merged).isEqualTo(given);
        assertThat(added.getPreference().getMatchFields())
                .containsExactly(
                        new NodeSelectorRequirement("metadata.name", "NotIn", List.of("a")),
                        new NodeSelectorRequirement("metadata.name", "NotIn", List.of("b")));
    }

    @Test
    void missingImageOrBadTemplateIsRefused() throws Exception {
        assertThatThrownBy(() -> pod(Map.of())).hasMessageContaining("kubernetes.image");
        for (String text : List.of("", "spec: [", "apiVersion: apps/v1\nkind: Deployment")) {
            Path template = Files.writeString(directory.resolve("pod.yaml"), text);
            assertThatThrownBy(() -> pod(Map.of("kubernetes.pod.template", template.toString())))
                    .hasMessageContaining("cannot read the pod template");
        }
    }

    @Test
    void unknownContextIsRefusedAndNotReplacedByTheCurrentOne() throws Exception {
        Path config = Files.writeString(directory.resolve("config"), """
                apiVersion: v1
                kind: Config
                clusters: [{name: a, cluster: {server: "https://127.0.0.1:1"}}]
                contexts: [{name: a, context: {cluster: a}}]
                current-context: a
                """);
        Settings settings = Settings.of(Map.of("kubernetes.config", config.toString(), "kubernetes.context", "b"));
        assertThatThrownBy(() -> ApiServer.connect(settings, Runnable::run)).hasMessageContaining("no context \"b\"");
    }

    private Container executor(String containerLine, String specLine) {
        return pod(manifests(containerLine, specLine, Map.of()), LAUNCH)
                .getSpec()
                .getContainers()
                .get(0);
    }

    private Manifests manifests(String containerLine, String specLine, Map<String, String> settings) {
        String yaml = "apiVersion: v1\nkind: Pod\nspec:\n  %s\n  containers:\n  - image: i\n    %s\n"
                .formatted(specLine, containerLine);
        Map<String, String> all = new HashMap<>(settings);
        try {
            all.put(
                    "kubernetes.pod.template",
                    Files.writeString(directory.resolve("pod.yaml"), yaml).toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Manifests("app-1", Settings.of(all), SERIALIZATION);
    }

    private static Pod pod(Map<String, String> settings) {
        return pod(new Manifests("app-1", Settings.of(settings), SERIALIZATION), LAUNCH);
    }

    private static Pod pod(Manifests manifests, ExecutorLaunch launch) {
        return manifests.pod(launch, manifests.secret(launch.credentials(), null), "log");
    }
}
