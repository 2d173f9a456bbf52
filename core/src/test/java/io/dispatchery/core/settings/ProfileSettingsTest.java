package io.dispatchery.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.backend.ExecutorProfile;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProfileSettingsTest {
    private static final ExecutorProfile PLAIN = ExecutorProfile.of(2, 1 << 20);

    @Test
    void profileBecomesTheSettingsThatAUserWouldWrite() {
        ExecutorProfile profile = PLAIN.withResource("gpu", List.of("0", "1"))
                .withResource("fpga", List.of("a"))
                .withLabel("zone", "x");
        assertThat(ProfileSettings.write(profile))
                .isEqualTo(Map.of(
                        "executor.cores",
                        "2",
                        "executor.memory",
                        "1048576b",
                        "executor.resources",
                        "fpga=a,gpu=0,1",
                        "executor.labels",
                        "zone=x"));
    }

    @Test
    void labelThatWouldBeReadAsTwoIsRefused() {
        assertThatThrownBy(() -> ProfileSettings.write(PLAIN.withLabel("zone", "x,disk=ssd")))
                .hasMessageContaining("no comma");
    }
}
