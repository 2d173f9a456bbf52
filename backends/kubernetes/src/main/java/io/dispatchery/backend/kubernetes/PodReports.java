package io.dispatchery.backend.kubernetes;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.backend.launch.ExecutorLog;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStateWaiting;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the state of a pod into a report on its executor. */
record PodReports(SchedulerBackend.Context context, String containerName) {
    /** The reasons for waiting that no other try on that node would mend. */
    private static final Set<String> LASTING =
            Set.of("InvalidImageName", "ErrImageNeverPull", "SignatureValidationFailed");

    /**
     * The reasons that may pass, and for which a new pod is tried, if possible on another node. For any other, such as {@code
     * ContainerCreating}, a first {@code ErrImagePull} or a sidecar's {@code CrashLoopBackOff}, the kubelet gets the time that
     * {@link PodWait} allows.
     */
    private static final Set<String> PASSING = Set.of(
            "ImagePullBackOff",
            "RegistryUnavailable",
            "ImageInspectError",
            "CreateContainerConfigError",
            "CreateContainerError",
            "PreCreateHookError",
            "PreStartHookError");

    /** The kubelet keeps filling its cache of a Secret or a ConfigMap only while the pod stays. */
    private static final Pattern COLD_CACHE = Pattern.compile("failed to sync \\w+ cache");

    /** Returns whether the executor has ended. */
    boolean report(String executorId, Pod pod, boolean deleted) {
        String name = "pod " + pod.getMetadata().getName();
        PodStatus status = statusOf(pod);
        boolean leaving = deleted || pod.getMetadata().getDeletionTimestamp() != null;
        ContainerState own = ownState(pod);
        nodeOf(pod).ifPresent(node -> context.placed(executorId, node));

        if (deleted || own.getTerminated() != null || "Failed".equals(status.getPhase())) {
            context.exited(executorId, causeOfEnd(name, status, own.getTerminated(), leaving));
            return true;
        } else if (leaving) {
            long grace = Objects.requireNonNullElse(pod.getMetadata().getDeletionGracePeriodSeconds(), 0L);
            context.draining(executorId, Duration.ofSeconds(grace));
        } else if (own.getRunning() != null) {
            context.running(executorId);
            timeLeft(pod).ifPresent(left -> context.expires(executorId, left));
        } else {
            return reportWait(executorId, name, status);
        }
        return false;
    }

    boolean isRunning(Pod pod) {
        return ownState(pod).getRunning() != null;
    }

    private ContainerState ownState(Pod pod) {
        return statusOf(pod).getContainerStatuses().stream()
                .filter(container -> containerName.equals(container.getName()))
                .map(ContainerStatus::getState)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(ContainerState::new);
    }

    static Optional<String> nodeOf(Pod pod) {
        return Optional.ofNullable(pod.getSpec()).map(PodSpec::getNodeName);
    }

    /** A sidecar runs among the init containers too, but does not keep the pod from being initialized. */
    static boolean isInitializing(Pod pod) {
        PodStatus status = statusOf(pod);
        return condition(status, "Initialized", "False").isPresent()
                && states(status).anyMatch(state -> state.getRunning() != null);
    }

    /** The deadline counts from when the kubelet took the pod, and so includes the pull of its image. */
    private static Optional<Duration> timeLeft(Pod pod) {
        String start = statusOf(pod).getStartTime();
        return Optional.ofNullable(pod.getSpec())
                .map(PodSpec::getActiveDeadlineSeconds)
                .filter(seconds -> start != null)
                .map(seconds ->
                        Duration.between(Instant.now(), Instant.parse(start).plusSeconds(seconds)))
                .filter(left -> !left.isNegative());
    }

    private boolean reportWait(String executorId, String name, PodStatus status) {
        for (ContainerStateWaiting wait : waits(status).toList()) {
            String reason = Objects.requireNonNullElse(wait.getReason(), "");
            String message = Objects.requireNonNullElse(wait.getMessage(), "");
            String why = name + " cannot start" + words(reason, wait.getMessage());
            if (LASTING.contains(reason)) {
                context.exited(executorId, ExitCause.failed(why));
                return true;
            } else if (PASSING.contains(reason) && !COLD_CACHE.matcher(message).find()) {
                context.refused(executorId, why);
                return true;
            }
        }
        context.queued(executorId, name + " is pending" + whyPending(status));
        return false;
    }

    /** The scheduler's words or the kubelet's, as the end of a sentence. A container that has a message comes first. */
    static String whyPending(PodStatus status) {
        return condition(status, "PodScheduled", "False")
                .or(() -> waits(status)
                        .min(Comparator.comparing(wait -> wait.getMessage() == null))
                        .map(wait -> words(wait.getReason(), wait.getMessage())))
                .orElse("");
    }

    private static ExitCause causeOfEnd(
            String name, PodStatus status, @Nullable ContainerStateTerminated own, boolean leaving) {
        boolean outOfMemory = own != null && "OOMKilled".equals(own.getReason());
        Optional<String> disruption = condition(status, "DisruptionTarget", "True");
        if (!outOfMemory && (disruption.isPresent() || leaving)) {
            return ExitCause.preempted(
                    name + disruption.map(why -> " was evicted" + why).orElse(" was deleted"));
        }
        if (status.getReason() != null) {
            String reason = name + " failed" + words(status.getReason(), status.getMessage());
            boolean rejected = String.valueOf(status.getMessage()).startsWith("Pod was rejected");
            return new ExitCause(reason, rejected || status.getReason().equals("DeadlineExceeded"));
        }
        // If the executor never ran, an init container is what failed.
        Optional<ContainerStateTerminated> ended = Optional.ofNullable(own)
                .or(() -> states(status)
                        .map(ContainerState::getTerminated)
                        .filter(end -> end != null && end.getExitCode() != 0)
                        .findFirst());
        return ExitCause.failed(name + ended.map(PodReports::describe).orElse(" failed"));
    }

    private static String describe(ContainerStateTerminated end) {
        String hint = "OOMKilled".equals(end.getReason())
                ? "; see the settings executor.memory and executor.memory.overhead"
                : "";
        return " exited with status " + end.getExitCode() + " (" + end.getReason() + hint + ")"
                + ExecutorLog.quote(Objects.requireNonNullElse(end.getMessage(), ""));
    }

    static PodStatus statusOf(Pod pod) {
        return Objects.requireNonNullElseGet(pod.getStatus(), PodStatus::new);
    }

    private static Stream<ContainerStateWaiting> waits(PodStatus status) {
        return states(status).map(ContainerState::getWaiting).filter(Objects::nonNull);
    }

    private static Stream<ContainerState> states(PodStatus status) {
        return Stream.concat(status.getInitContainerStatuses().stream(), status.getContainerStatuses().stream())
                .map(ContainerStatus::getState)
                .filter(Objects::nonNull);
    }

    private static Optional<String> condition(PodStatus status, String type, String value) {
        for (PodCondition condition : status.getConditions()) {
            if (type.equals(condition.getType()) && value.equals(condition.getStatus())) {
                return Optional.of(words(condition.getReason(), condition.getMessage()));
            }
        }
        return Optional.empty();
    }

    private static String words(@Nullable String reason, @Nullable String message) {
        return (reason == null ? "" : " (" + reason + ")") + (message == null ? "" : ": " + message);
    }
}
