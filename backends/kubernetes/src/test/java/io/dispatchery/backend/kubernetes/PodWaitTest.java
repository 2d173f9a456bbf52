package io.dispatchery.backend.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class PodWaitTest {
    private static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();
    private static final String CREATING =
            "containerStatuses: [{name: executor, state: {waiting: {reason: ContainerCreating}}}]";
    private static final String INITIALIZING = "conditions: [{type: Initialized, status: 'False'}],"
            + " initContainerStatuses: [{name: fetch, state: {running: {}}}]";
    private static final Duration START_TIMEOUT = Duration.ofMinutes(3);
    private static final Duration PULL_TIMEOUT = Duration.ofMinutes(30);
    private static final Duration FOR_EVER = Duration.ofHours(2);

    private final Reports reports = new Reports(Map.of());
    private final PodWait wait = new PodWait(reports.context, "1");

    @Test
    void podWithAMissingVolumeIsStuck() {
        List<Event> events = List.of(event("Warning", "FailedMount", ""), event("Normal", "Scheduled", ""));
        assertThat(waited(pod("", CREATING), events, FOR_EVER)).isEqualTo(START_TIMEOUT);
        assertThat(reports.calls.get(0))
                .isEqualTo("queued pod p is pending on node n (ContainerCreating); its events say FailedMount: words");
        assertThat(reports.last()).contains("FailedMount: words", "kubernetes.start.timeout", "blameless=false");
    }

    @Test
    void pullGetsMoreTimeThoughAWarningAndAnotherPullCameBefore() {
        List<Event> events = List.of(
                event("Warning", "FailedMount", ""),
                event("Normal", "Pulling", "sidecar"),
                event("Normal", "Pulled", "sidecar"),
                event("Normal", "Pulling", "executor"));
        assertThat(waited(pod("", CREATING), events, FOR_EVER)).isEqualTo(PULL_TIMEOUT);
        assertThat(reports.last()).contains("Pulling: words", "kubernetes.pull.timeout", "blameless=false");
    }

    @Test
    void timeStartsAgainAfterAPull() {
        Event pulling = event("Normal", "Pulling", "executor");
        waited(pod("", CREATING), List.of(), Duration.ofMinutes(2));
        waited(pod("", CREATING), List.of(pulling), Duration.ofMinutes(20));
        assertThat(waited(pod("", CREATING), List.of(pulling, event("Normal", "Pulled", "executor")), FOR_EVER))
                .isEqualTo(START_TIMEOUT);
    }

    @Test
    void podWhoseEventsCannotBeReadMayBePulling() {
        assertThat(waited(pod("", CREATING), null, FOR_EVER)).isEqualTo(PULL_TIMEOUT);
        assertThat(reports.last()).contains("the right to list events");
    }

    @Test
    void initContainerMayRunForAnyTimeButASidecarExcusesNothing() {
        assertThat(waited(pod("", INITIALIZING), List.of(), FOR_EVER)).isEqualTo(FOR_EVER);
        assertThat(waited(pod("", INITIALIZING.replace("False", "True")), List.of(), FOR_EVER))
                .isEqualTo(START_TIMEOUT);
    }

    @Test
    void deletedPodThatItsNodeNeverEndsIsGivenUp() {
        assertThat(waited(pod(", deletionTimestamp: '2020-01-01T00:00:00Z'", ""), List.of(), FOR_EVER))
                .isEqualTo(START_TIMEOUT);
        assertThat(reports.last()).contains("was deleted", "blameless=true");
    }

    /** How long the pod is waited for in this state, up to a limit. */
    private Duration waited(Pod pod, @Nullable List<Event> events, Duration limit) {
        Duration time = Duration.ZERO;
        while (time.compareTo(limit) < 0 && !wait.look(pod, events)) {
            time = time.plus(wait.period());
        }
        return time;
    }

    private static Pod pod(String metadata, String status) {
        return SERIALIZATION.unmarshal(
                "metadata: {name: p" + metadata + "}\nspec: {nodeName: n}\nstatus: {" + status + "}", Pod.class);
    }

    private static Event event(String type, String reason, String container) {
        return SERIALIZATION.unmarshal(
                "type: %s\nreason: %s\nmessage: words\ninvolvedObject: {fieldPath: '%s'}"
                        .formatted(type, reason, container),
                Event.class);
    }
}
