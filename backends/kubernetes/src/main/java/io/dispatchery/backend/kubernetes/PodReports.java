package io.dispatchery.backend.kubernetes;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.backend.launch.ExecutorLog;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the state of a pod into a report on its executor. */
record PodReports(SchedulerBackend.Context context, String containerName) {
    /** The kubelet would try these for ever. It first reports {@code ErrImagePull}, which may pass. */
    private static final Set<String> HOPELESS = Set.of(
            "ImagePullBackOff",
            "ErrImageNeverPull",
            "InvalidImageName",
            "ImageInspectError",
            "SignatureValidationFailed",
            "CreateContainerConfigError",
            "CreateContainerError");

    /** Returns whether the executor has ended. */
    boolean report(String executorId, Pod pod, boolean deleted) {
        String name = "pod " + pod.getMetadata().getName();
        PodStatus status = Objects.requireNonNullElseGet(pod.getStatus(), PodStatus::new);
        boolean leaving = deleted || pod.getMetadata().getDeletionTimestamp() != null;
        ContainerState own = status.getContainerStatuses().stream()
                .filter(container -> containerName.equals(container.getName()))
                .map(ContainerStatus::getState)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(ContainerState::new);

        if (deleted || own.getTerminated() != null || "Failed".equals(status.getPhase())) {
            context.exited(executorId, causeOfEnd(name, status, own.getTerminated(), leaving));
            return true;
        } else if (leaving) {
            long grace = Objects.requireNonNullElse(pod.getMetadata().getDeletionGracePeriodSeconds(), 0L);
            context.draining(executorId, Duration.ofSeconds(grace));
        } else if (own.getRunning() != null) {
            context.running(executorId);
        } else {
            return reportWait(executorId, name, status);
        }
        return false;
    }

    private boolean reportWait(String executorId, String name, PodStatus status) {
        String why = condition(status, "PodScheduled", "False").orElse("");
        for (ContainerState state : states(status).toList()) {
            if (state.getWaiting() != null) {
                String reason = Objects.requireNonNullElse(state.getWaiting().getReason(), "");
                String words = words(reason, state.getWaiting().getMessage());
                if (HOPELESS.contains(reason)) {
                    context.refused(executorId, name + " cannot start" + words);
                    return true;
                }
                why = why.isEmpty() ? words : why;
            }
        }
        context.queued(executorId, name + " is pending" + why);
        return false;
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
            return new ExitCause(reason, status.getReason().equals("DeadlineExceeded"));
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
