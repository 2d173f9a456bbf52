package io.dispatchery.backend.kubernetes;

import com.google.auto.service.AutoService;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.backend.launch.NodeSettings;
import java.time.Duration;
import java.util.List;

/** Provides the backend {@code kubernetes}. The client library is loaded only once it is chosen. */
@AutoService(SchedulerBackend.Provider.class)
public final class KubernetesProvider implements SchedulerBackend.Provider {
    static final Setting<String> IMAGE = Setting.text(
            "kubernetes.image", "", "The executors' image, with Java and Dispatchery. By default, the pod template's.");
    static final Setting<String> POD_TEMPLATE = Setting.text(
            "kubernetes.pod.template",
            "",
            "A file with a Pod in YAML, from which executors' pods are made. The executor runs in its container"
                    + " `executor`, or else in its first.");
    static final Setting<String> CONFIG = Setting.text(
            "kubernetes.config",
            "",
            "A kubeconfig file. By default `KUBECONFIG`, `~/.kube/config`, or the service account of the driver's pod.");
    static final Setting<String> CONTEXT =
            Setting.text("kubernetes.context", "", "The context in the kubeconfig. By default, the current one.");
    static final Setting<String> NAMESPACE =
            Setting.text("kubernetes.namespace", "", "The namespace of the pods. By default, the context's.");
    static final Setting<String> DRIVER_POD = Setting.text(
            "kubernetes.driver.pod",
            "",
            "The pod that the driver runs in, which will own the executors' pods. By default, found by its host name.");
    static final Setting<Duration> START_TIMEOUT = Setting.duration(
            "kubernetes.start.timeout",
            "3m",
            "How long a pod that has a node may wait while it neither pulls an image nor runs an init container.");
    static final Setting<Duration> PULL_TIMEOUT =
            Setting.duration("kubernetes.pull.timeout", "30m", "How long a pod may take to pull its images.");
    static final Setting<Long> SCRATCH_SIZE = Setting.size(
            "kubernetes.scratch.size",
            "1g",
            "The ephemeral storage that a pod requests for spills and blocks. It is no limit. With 0, none is requested.");

    public KubernetesProvider() {}

    @Override
    public String name() {
        return "kubernetes";
    }

    @Override
    public List<Setting<?>> settings() {
        return NodeSettings.and(
                IMAGE, POD_TEMPLATE, CONFIG, CONTEXT, NAMESPACE, DRIVER_POD, START_TIMEOUT, PULL_TIMEOUT, SCRATCH_SIZE);
    }

    @Override
    public SchedulerBackend create(SchedulerBackend.Context context) throws InterruptedException {
        return new KubernetesBackend(context);
    }
}
