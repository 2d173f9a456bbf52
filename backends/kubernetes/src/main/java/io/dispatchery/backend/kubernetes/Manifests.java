package io.dispatchery.backend.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.backend.launch.NodeSettings;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarSource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NodeAffinity;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.ObjectFieldSelector;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PreferredSchedulingTerm;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretKeySelector;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The Secret of one application, and the pod of each of its executors. */
final class Manifests {
    static final String APPLICATION_LABEL = "dispatchery.io/application";
    static final String EXECUTOR_LABEL = "dispatchery.io/executor";

    private static final String CONTAINER = "executor";
    private static final String IMAGE_CLASS_PATH = "/opt/dispatchery/lib/*";
    private static final String HOSTNAME = "{{HOSTNAME}}";
    private static final String HOSTNAME_VARIABLE = "DISPATCHERY_HOSTNAME";
    private static final int MOST_WEIGHT = 100;

    private final KubernetesSerialization serialization;
    private final String applicationId;
    private final Settings settings;
    private final Pod template;

    Manifests(String applicationId, Settings settings, KubernetesSerialization serialization) {
        this.serialization = serialization;
        this.applicationId = applicationId;
        this.settings = settings;
        this.template = readTemplate(settings.get(KubernetesProvider.POD_TEMPLATE));
        if (template.getSpec() == null) {
            template.setSpec(new PodSpec());
        }
        if (template.getSpec().getContainers().isEmpty()) {
            template.getSpec().getContainers().add(new Container());
        }
        Container container = executorOf(template);
        container.setName(Objects.requireNonNullElse(container.getName(), CONTAINER));
        String image = settings.get(KubernetesProvider.IMAGE);
        if (!image.isEmpty()) {
            container.setImage(image);
        } else if (container.getImage() == null) {
            throw new DispatcheryException("the backend \"kubernetes\" needs an image with Java and Dispatchery;"
                    + " name it in the setting kubernetes.image");
        }
        new PodResources(template.getSpec(), container, settings).check();
    }

    private Pod readTemplate(String file) {
        if (file.isEmpty()) {
            return new Pod();
        }
        try {
            Pod pod = serialization.unmarshal(Files.readString(Path.of(file)), Pod.class);
            if (pod == null || !pod.getKind().equals("Pod")) {
                throw new IOException("it holds no Pod");
            }
            return pod;
        } catch (IOException | RuntimeException e) {
            throw new DispatcheryException(
                    "cannot read the pod template " + file + " (" + e + "); see the setting kubernetes.pod.template",
                    e);
        }
    }

    private static Container executorOf(Pod pod) {
        List<Container> containers = pod.getSpec().getContainers();
        return containers.stream()
                .filter(container -> CONTAINER.equals(container.getName()))
                .findFirst()
                .orElse(containers.get(0));
    }

    String containerName() {
        return executorOf(template).getName();
    }

    String secretName() {
        return "dispatchery-" + applicationId.toLowerCase(Locale.ROOT);
    }

    String podName(String executorId) {
        return secretName() + "-" + executorId.toLowerCase(Locale.ROOT);
    }

    Secret secret(Map<String, String> credentials, @Nullable HasMetadata owner) {
        Secret secret = new Secret();
        secret.setMetadata(metadata(null, secretName(), owner));
        secret.setImmutable(true);
        credentials.forEach(
                (name, value) -> secret.getData().put(name, Base64.getEncoder().encodeToString(value.getBytes(UTF_8))));
        return secret;
    }

    Pod pod(ExecutorLaunch launch, HasMetadata owner, String logUrl) {
        Pod pod = serialization.clone(template);
        pod.setMetadata(metadata(pod.getMetadata(), podName(launch.executorId()), owner));
        pod.getMetadata().getLabels().put(EXECUTOR_LABEL, launch.executorId());
        PodSpec spec = pod.getSpec();
        spec.setRestartPolicy("Never");
        if (spec.getAutomountServiceAccountToken() == null && spec.getServiceAccountName() == null) {
            spec.setAutomountServiceAccountToken(false);
        }

        avoid(launch.avoidedNodes(), spec);

        Container container = executorOf(pod);
        ExecutorLaunch filled =
                new PodResources(spec, container, settings).request(launch).fill(HOSTNAME, "");
        List<String> command = filled.command(
                orElse(settings.get(NodeSettings.JAVA), "java"),
                orElse(settings.get(NodeSettings.CLASS_PATH), IMAGE_CLASS_PATH));
        container.setCommand(command.stream().map(Manifests::literal).toList());
        container.setArgs(List.of());
        container.setEnv(environment(container.getEnv(), filled, logUrl));
        // Puts the end of the log in the pod's status, so that no right to read logs is needed.
        container.setTerminationMessagePolicy("FallbackToLogsOnError");
        return pod;
    }

    /** The requirements of a term must all hold, and one on a field takes a single value. */
    private static void avoid(List<String> nodes, PodSpec spec) {
        if (nodes.isEmpty()) {
            return;
        }
        NodeSelectorTerm others = new NodeSelectorTerm();
        for (String node : nodes) {
            others.getMatchFields().add(new NodeSelectorRequirement("metadata.name", "NotIn", List.of(node)));
        }
        Affinity affinity = Objects.requireNonNullElseGet(spec.getAffinity(), Affinity::new);
        NodeAffinity forNodes = Objects.requireNonNullElseGet(affinity.getNodeAffinity(), NodeAffinity::new);
        forNodes.getPreferredDuringSchedulingIgnoredDuringExecution()
                .add(new PreferredSchedulingTerm(others, MOST_WEIGHT));
        affinity.setNodeAffinity(forNodes);
        spec.setAffinity(affinity);
    }

    private ObjectMeta metadata(@Nullable ObjectMeta given, String name, @Nullable HasMetadata owner) {
        ObjectMeta metadata = new ObjectMeta();
        metadata.setName(name);
        if (given != null) {
            metadata.getLabels().putAll(given.getLabels());
            metadata.getAnnotations().putAll(given.getAnnotations());
        }
        metadata.getLabels().put(APPLICATION_LABEL, applicationId);
        metadata.getAnnotations().put("dispatchery.io/name", settings.get(StandardSettings.APPLICATION_NAME));
        if (owner != null) {
            OwnerReference reference = new OwnerReference();
            reference.setApiVersion(owner.getApiVersion());
            reference.setKind(owner.getKind());
            reference.setName(owner.getMetadata().getName());
            reference.setUid(owner.getMetadata().getUid());
            // `kubectl drain` refuses to evict a pod that has no controller.
            reference.setController(true);
            metadata.getOwnerReferences().add(reference);
        }
        return metadata;
    }

    /** A variable can refer only to those before it, so the host name comes before the user's. */
    private List<EnvVar> environment(List<EnvVar> given, ExecutorLaunch launch, String logUrl) {
        Map<String, EnvVar> variables = new LinkedHashMap<>();
        EnvVarSource address = new EnvVarSource();
        address.setFieldRef(new ObjectFieldSelector("v1", "status.podIP"));
        variables.put(HOSTNAME_VARIABLE, new EnvVar(HOSTNAME_VARIABLE, null, address));
        given.forEach(variable -> variables.put(variable.getName(), variable));
        launch.environment().forEach((name, value) -> variables.put(name, new EnvVar(name, literal(value), null)));
        variables.put(ExecutorLaunch.LOG_VARIABLE, new EnvVar(ExecutorLaunch.LOG_VARIABLE, logUrl, null));
        for (String name : launch.credentials().keySet()) {
            EnvVarSource source = new EnvVarSource();
            source.setSecretKeyRef(new SecretKeySelector(name, secretName(), null));
            variables.put(name, new EnvVar(name, null, source));
        }
        return new ArrayList<>(variables.values());
    }

    /** Kubernetes expands {@code $(NAME)} in commands and variables, and turns {@code $$} into {@code $}. */
    private static String literal(String text) {
        return text.replace("$", "$$").replace(HOSTNAME, "$(" + HOSTNAME_VARIABLE + ")");
    }

    private static String orElse(String chosen, String usual) {
        return chosen.isEmpty() ? usual : chosen;
    }
}
