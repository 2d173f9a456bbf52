package io.dispatchery.backend.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.impl.AMRMClientImpl;
import org.junit.jupiter.api.Test;

class BlacklistTest {
    private final ThreeNodes master = new ThreeNodes();
    private final Blacklist blacklist = new Blacklist(master);

    @Test
    void followsTheAvoidedNodesUnlessTheyAreAll() {
        assertThat(listed(0, "a", "b")).containsExactlyInAnyOrder("a", "b");
        assertThat(listed(0, "b")).containsExactly("b");
        assertThat(listed(0, "a", "b", "c")).isEmpty();
    }

    @Test
    void isLiftedWhenTheOtherNodesGiveNothing() {
        assertThat(listed(29, "a")).containsExactly("a");
        assertThat(listed(30, "a")).isEmpty();
    }

    private Set<String> listed(int secondsWaited, String... avoided) {
        blacklist.update(List.of(avoided), Duration.ofSeconds(secondsWaited));
        return master.listed();
    }

    private static final class ThreeNodes extends AMRMClientImpl<AMRMClient.ContainerRequest> {
        @Override
        public synchronized int getClusterNodeCount() {
            return 3;
        }

        Set<String> listed() {
            return blacklistedNodes;
        }
    }
}
