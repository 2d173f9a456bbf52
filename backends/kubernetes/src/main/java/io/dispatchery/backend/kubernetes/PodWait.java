package io.dispatchery.backend.kubernetes;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a pod that has a node and does not run is slow or stuck. Its status is {@code ContainerCreating} both for a large
 * image and for a volume that will never come, so its events decide. Time is counted in looks at the pod, and therefore stands
 * still while the API server is away.
 */
final class PodWait {
    private static final int LOOKS_PER_TIMEOUT = 6;
    private static final Duration SHORTEST_PERIOD = Duration.ofMillis(100);
    private static final Duration LONGEST_PERIOD = Duration.ofSeconds(30);

    private final SchedulerBackend.Context context;
    private final String executorId;
    private final Duration startTimeout;
    private final Duration pullTimeout;
    private Duration idle = Duration.ZERO;
    private Duration pulling = Duration.ZERO;

    PodWait(SchedulerBackend.Context context, String executorId) {
        this.context = context;
        this.executorId = executorId;
        startTimeout = context.settings().get(KubernetesProvider.START_TIMEOUT);
        pullTimeout = context.settings().get(KubernetesProvider.PULL_TIMEOUT);
    }

    /** The time from one look to the next. */
    Duration period() {
        Duration share = startTimeout.dividedBy(LOOKS_PER_TIMEOUT);
        return share.compareTo(SHORTEST_PERIOD) < 0
                ? SHORTEST_PERIOD
                : share.compareTo(LONGEST_PERIOD) > 0 ? LONGEST_PERIOD : share;
    }

    /** Reports on the pod, and returns whether it is given up. The events are null if they cannot be read. */
    boolean look(Pod pod, @Nullable List<Event> events) {
        if (events == null || isPulling(events)) {
            idle = Duration.ZERO;
            pulling = pulling.plus(period());
        } else {
            idle = PodReports.isInitializing(pod) ? Duration.ZERO : idle.plus(period());
        }
        String name = "pod " + pod.getMetadata().getName();
        String why = " on node " + pod.getSpec().getNodeName() + PodReports.whyPending(PodReports.statusOf(pod))
                + quote(events);
        boolean stuck = idle.compareTo(startTimeout) > 0;
        if (!stuck && pulling.compareTo(pullTimeout) <= 0) {
            context.queued(executorId, name + " is pending" + why);
            return false;
        }
        String setting = (stuck ? KubernetesProvider.START_TIMEOUT : KubernetesProvider.PULL_TIMEOUT).key();
        context.exited(
                executorId,
                pod.getMetadata().getDeletionTimestamp() != null
                        ? ExitCause.preempted(name + " was deleted")
                        : ExitCause.failed(name + " is stuck" + why + " (see the setting " + setting + ")"));
        return true;
    }

    private static boolean isPulling(List<Event> events) {
        return !containersWith("Pulled", events).containsAll(containersWith("Pulling", events));
    }

    private static Set<String> containersWith(String reason, List<Event> events) {
        return events.stream()
                .filter(event -> reason.equals(event.getReason()))
                .map(event -> String.valueOf(event.getInvolvedObject().getFieldPath()))
                .collect(Collectors.toSet());
    }

    /** Quotes the latest event, and unless the pod is pulling, the latest warning in preference. */
    private static String quote(@Nullable List<Event> events) {
        if (events == null) {
            return "; its events cannot be read, which takes the right to list events";
        }
        boolean warningFirst = !isPulling(events);
        return events.stream()
                .sorted(Comparator.comparing((Event event) -> warningFirst && "Warning".equals(event.getType()))
                        .thenComparing(Event::getLastTimestamp, Comparator.nullsFirst(Comparator.naturalOrder())))
                .reduce((earlier, later) -> later)
                .map(event -> "; its events say " + event.getReason() + ": " + event.getMessage())
                .orElse("");
    }
}
