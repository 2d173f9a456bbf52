package io.dispatchery.backend.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.api.Test;

class KubernetesBackendTest {
    @Test
    void driverKnowsItsPodByAnAddressOfEitherFamily() {
        Pod pod = new KubernetesSerialization()
                .unmarshal("status: {podIPs: [{ip: 10.0.0.2}, {ip: 'fd00::2'}]}", Pod.class);
        assertThat(KubernetesBackend.hasAddress(pod, "10.0.0.2")).isTrue();
        assertThat(KubernetesBackend.hasAddress(pod, "fd00:0:0:0:0:0:0:2%eth0")).isTrue();
        assertThat(KubernetesBackend.hasAddress(pod, "10.0.0.3")).isFalse();
    }
}
