package io.dispatchery.core.driver;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RecentEventsTest {
    @Test
    void lastEventsAreToldInOrderAndTicksPushNoneOut() {
        RecentEvents recent = new RecentEvents();
        for (int job = 0; job < 100; job++) {
            recent.add("submission of job", job, null);
        }
        for (int tick = 0; tick < 1_000; tick++) {
            recent.add("tick", RecentEvents.NO_ID, null);
        }
        recent.add("StatusUpdate", RecentEvents.NO_ID, "7");

        assertThat(recent.describe().lines().map(String::strip))
                .hasSize(64)
                .startsWith("submission of job 38")
                .endsWith("submission of job 99", "tick (1000 times)", "StatusUpdate from executor 7");
    }
}
