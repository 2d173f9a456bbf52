package io.dispatchery.backend.kubernetes;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.backend.launch.NodeSettings;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EmptyDirVolumeSource;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeMount;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cores, memory, devices and scratch space of an executor's container. What the template asks for stays. */
record PodResources(PodSpec pod, Container container, Settings settings) {
    private static final String SCRATCH_VOLUME = "dispatchery-scratch";
    private static final String SCRATCH_PATH = "/var/dispatchery/scratch";
    private static final String STORAGE = "ephemeral-storage";

    PodResources {
        container.setResources(Objects.requireNonNullElseGet(container.getResources(), ResourceRequirements::new));
    }

    /** Refuses a template that gives less than the settings promise to tasks. */
    void check() {
        long heap = settings.get(StandardSettings.MEMORY);
        for (ResourceRequirements given : Stream.of(container.getResources(), pod.getResources())
                .filter(Objects::nonNull)
                .toList()) {
            Quantity limit = given.getLimits().get("memory");
            if (limit != null && amount(limit) < heap) {
                throw new DispatcheryException(
                        "the pod template limits memory to " + limit + ", which is below the heap of " + (heap >> 20)
                                + "Mi; raise or remove that limit, or lower the setting executor.memory");
            }
        }
        // A container that asks for no GPU may see all of its node's, which other pods hold.
        long gpus = Arrays.stream(settings.get(StandardSettings.RESOURCES)
                        .getOrDefault("gpu", "")
                        .split(","))
                .filter(address -> !address.isBlank())
                .count();
        long devices = limits().entrySet().stream()
                .filter(limit -> limit.getKey().contains("/"))
                .mapToLong(limit -> amount(limit.getValue()))
                .sum();
        if (gpus > devices && container.getResources().getClaims().isEmpty()) {
            throw new DispatcheryException(
                    "the setting executor.resources names " + gpus + " GPUs, and the pod asks for "
                            + devices
                            + "; give the executor's container in kubernetes.pod.template a limit such as nvidia.com/gpu: "
                            + gpus);
        }
    }

    /** Adds what the template leaves open, and returns the launch for an executor that lives within it. */
    ExecutorLaunch request(ExecutorLaunch launch) {
        // Kubernetes takes a limit that has no request as the request too.
        if (!limits().containsKey("cpu")) {
            requests().putIfAbsent("cpu", new Quantity(Integer.toString(launch.cores())));
        }
        if (!requests().containsKey("memory")) {
            limits().putIfAbsent("memory", new Quantity(NodeSettings.mebibytes(launch, settings) + "Mi"));
        }
        // A JVM heeds no request, so it would size its collector and its pools for the whole node.
        long cores = limits().containsKey("cpu")
                ? amount(limits().get("cpu"))
                : Math.max(launch.cores(), amount(requests().get("cpu")));
        List<String> arguments = new ArrayList<>(launch.arguments());
        if (settings.get(StandardSettings.SCRATCH_DIRECTORY).isEmpty()) {
            String directory = givenScratch().orElseGet(this::addScratch);
            arguments.addAll(List.of("--set", StandardSettings.SCRATCH_DIRECTORY.key() + "=" + directory));
        }
        return launch.withJavaOption("-XX:ActiveProcessorCount=" + cores).toBuilder()
                .arguments(arguments)
                .build();
    }

    private Optional<String> givenScratch() {
        List<VolumeMount> mounts = container.getVolumeMounts();
        return Stream.concat(
                        mounts.stream().filter(mount -> "scratch".equals(mount.getName())),
                        mounts.stream().filter(mount -> "/tmp".equals(mount.getMountPath()) && !isInMemory(mount)))
                .findFirst()
                .map(VolumeMount::getMountPath);
    }

    private boolean isInMemory(VolumeMount mount) {
        return pod.getVolumes().stream()
                .filter(volume -> Objects.equals(volume.getName(), mount.getName()))
                .map(Volume::getEmptyDir)
                .anyMatch(directory -> directory != null && "Memory".equals(directory.getMedium()));
    }

    private String addScratch() {
        Volume volume = new Volume();
        volume.setName(SCRATCH_VOLUME);
        volume.setEmptyDir(new EmptyDirVolumeSource());
        pod.getVolumes().add(volume);
        VolumeMount mount = new VolumeMount();
        mount.setName(SCRATCH_VOLUME);
        mount.setMountPath(SCRATCH_PATH);
        container.getVolumeMounts().add(mount);
        long bytes = settings.get(KubernetesProvider.SCRATCH_SIZE);
        if (bytes > 0 && !limits().containsKey(STORAGE)) {
            requests().putIfAbsent(STORAGE, new Quantity(Long.toString(bytes)));
        }
        return SCRATCH_PATH;
    }

    private Map<String, Quantity> limits() {
        return container.getResources().getLimits();
    }

    private Map<String, Quantity> requests() {
        return container.getResources().getRequests();
    }

    /** The quantity in whole units, rounded up. */
    private static long amount(@Nullable Quantity quantity) {
        try {
            return quantity == null
                    ? 0
                    : quantity.getNumericalAmount()
                            .setScale(0, RoundingMode.CEILING)
                            .longValue();
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new DispatcheryException(
                    "the pod template has \"" + quantity + "\" for a quantity; see the setting kubernetes.pod.template",
                    e);
        }
    }
}
