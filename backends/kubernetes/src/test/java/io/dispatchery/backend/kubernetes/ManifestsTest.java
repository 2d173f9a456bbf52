package io.dispatchery.backend.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.settings.Settings;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.nio.file.Files;
import java.nio.file.Path;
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
                        "java", "-Da=$$(HOME) on $(DISPATCHERY_HOSTNAME)", "-cp", "/opt/dispatchery/lib/*", "Main");
        assertThat(container.getEnv()).contains(new EnvVar("A", "$$$$ 7", null));
        assertThat(container.getResources().getRequests()).isEqualTo(Map.of("cpu", new Quantity("2")));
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
        assertThat(executor.getResources().getRequests()).containsOnlyKeys("memory");
        assertThat(executor.getResources().getLimits()).containsOnlyKeys("cpu");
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

    private static Pod pod(Map<String, String> settings) {
        Manifests manifests = new Manifests("app-1", Settings.of(settings), SERIALIZATION);
        return manifests.pod(LAUNCH, manifests.secret(LAUNCH.credentials(), null), "log");
    }
}
