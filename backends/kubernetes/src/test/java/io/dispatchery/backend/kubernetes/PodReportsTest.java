package io.dispatchery.backend.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PodReportsTest {
    private static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();

    @Test
    void unschedulablePodSaysWhyItWaits() {
        assertThat(report(
                        "conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: no cpu}]"))
                .isEqualTo("queued pod p is pending (Unschedulable): no cpu");
    }

    @Test
    void pullIsGivenUpOnlyOnceTheKubeletBacksOff() {
        assertThat(report(executor("waiting: {reason: ErrImagePull, message: denied}")))
                .startsWith("queued");
        assertThat(report(executor("waiting: {reason: ImagePullBackOff, message: denied}")))
                .isEqualTo("refused pod p cannot start (ImagePullBackOff): denied");
    }

    @Test
    void eachReasonForWaitingIsClassed() {
        assertThat(List.of("InvalidImageName", "ErrImageNeverPull", "SignatureValidationFailed"))
                .allSatisfy(reason -> assertThat(report(executor("waiting: {reason: " + reason + "}")))
                        .startsWith("exited")
                        .contains(reason, "blameless=false"));
        assertThat(List.of(
                        "RegistryUnavailable",
                        "ImageInspectError",
                        "CreateContainerConfigError",
                        "CreateContainerError",
                        "PreCreateHookError",
                        "PreStartHookError"))
                .allSatisfy(reason -> assertThat(report(executor("waiting: {reason: " + reason + "}")))
                        .isEqualTo("refused pod p cannot start (" + reason + ")"));
        assertThat(List.of(
                        "ContainerCreating",
                        "PodInitializing",
                        "CrashLoopBackOff",
                        "RunContainerError",
                        "PostStartHookError",
                        "ContainerStatusUnknown",
                        "NotYetInvented"))
                .allSatisfy(reason -> assertThat(report(executor("waiting: {reason: " + reason + "}")))
                        .isEqualTo("queued pod p is pending (" + reason + ")"));
    }

    @Test
    void podStaysWhileTheKubeletFillsItsCache() {
        String message = "failed to sync secret cache: timed out waiting for the condition";
        assertThat(report(executor("waiting: {reason: CreateContainerConfigError, message: '" + message + "'}")))
                .isEqualTo("queued pod p is pending (CreateContainerConfigError): " + message);
    }

    @Test
    void kubeletsRejectionMayPassAndNamesItsNodeFirst() {
        List<String> calls =
                reports("nodeName: n", "phase: Failed, reason: OutOfcpu, message: 'Pod was rejected: full'");
        assertThat(calls).hasSize(2).startsWith("placed n");
        assertThat(calls.get(1)).contains("OutOfcpu", "blameless=true");
    }

    @Test
    void deadlineCountsFromWhenTheKubeletTookThePod() {
        Instant start = Instant.now().minus(Duration.ofHours(4));
        List<String> calls =
                reports("activeDeadlineSeconds: 36000", "startTime: '" + start + "', " + executor("running: {}"));
        assertThat(calls).hasSize(2).startsWith("running 1");
        assertThat(Duration.parse(calls.get(1).replace("expires ", "")))
                .isBetween(Duration.ofHours(5), Duration.ofHours(6));
    }

    @Test
    void executorEndsThoughItsSidecarRuns() {
        assertThat(report("phase: Running, containerStatuses: [{name: sidecar, state: {running: {}}},"
                        + " {name: executor, state: {terminated: {exitCode: 1, reason: Error, message: boom}}}]"))
                .contains("status 1 (Error); its log ends: boom", "blameless=false");
    }

    @Test
    void failedInitContainerGivesItsLog() {
        assertThat(report("phase: Failed, initContainerStatuses:"
                        + " [{name: fetch, state: {terminated: {exitCode: 2, reason: Error, message: boom}}}]"))
                .contains("status 2", "boom", "blameless=false");
    }

    @Test
    void onlyAnEvictionThatIsNotThePodsDoingIsBlameless() {
        String evicted = "phase: Failed, reason: Evicted, message: low on disk";
        assertThat(report(evicted)).contains("(Evicted): low on disk", "blameless=false");
        assertThat(report(evicted
                        + ", conditions: [{type: DisruptionTarget, status: 'True', reason: TerminationByKubelet}]"))
                .contains("TerminationByKubelet", "blameless=true");
    }

    @Test
    void timeLimitIsBlameless() {
        assertThat(report("phase: Failed, reason: DeadlineExceeded")).contains("DeadlineExceeded", "blameless=true");
    }

    private static String executor(String state) {
        return "containerStatuses: [{name: executor, state: {" + state + "}}]";
    }

    private static String report(String status) {
        List<String> calls = reports("", status);
        assertThat(calls).hasSize(1);
        return calls.get(0);
    }

    private static List<String> reports(String spec, String status) {
        Reports reports = new Reports(Map.of());
        Pod pod = SERIALIZATION.unmarshal(
                "metadata: {name: p}\nspec: {" + spec + "}\nstatus: {" + status + "}", Pod.class);
        new PodReports(reports.context, "executor").report("1", pod, false);
        return reports.calls;
    }
}
