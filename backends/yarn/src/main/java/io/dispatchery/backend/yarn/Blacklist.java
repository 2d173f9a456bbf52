package io.dispatchery.backend.yarn;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.client.api.AMRMClient;

/** The nodes on which YARN is asked to grant no container. One thread uses it. */
final class Blacklist {
    /** The other nodes may be full, too small or closed to the queue, and only a long wait shows that. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final AMRMClient<?> master;
    private List<String> listed = List.of();

    Blacklist(AMRMClient<?> master) {
        this.master = master;
    }

    /** Lists these nodes and no others for a request that has waited this long, or none if they may be all there is. */
    void update(List<String> avoided, Duration waited) {
        boolean othersServe = avoided.size() < master.getClusterNodeCount() && waited.compareTo(PATIENCE) < 0;
        List<String> wanted = othersServe ? avoided : List.of();
        if (!wanted.equals(listed)) {
            List<String> removed = new ArrayList<>(listed);
            removed.removeAll(wanted);
            master.updateBlacklist(new ArrayList<>(wanted), removed);
            listed = wanted;
        }
    }
}
