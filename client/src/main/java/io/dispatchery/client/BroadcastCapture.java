package io.dispatchery.client;

import io.dispatchery.api.job.BroadcastLease;
import io.dispatchery.api.job.Stage;
import java.util.Collection;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds the broadcasts that something holds, by noting the handles that this thread encodes until it is closed. */
final class BroadcastCapture implements AutoCloseable {
    /** For a cluster that has made no broadcast. */
    static final BroadcastCapture NONE = new BroadcastCapture(null, Collections.emptySet(), null);

    /** It is inherited, since a serializer may encode a deep value on a new thread. */
    private static final ThreadLocal<@Nullable BroadcastCapture> CURRENT = new InheritableThreadLocal<>();

    private final Set<BroadcastLease> leases;
    private final @Nullable BroadcastCapture outer;
    private volatile @Nullable Object cluster;

    private BroadcastCapture(@Nullable Object cluster, Set<BroadcastLease> leases, @Nullable BroadcastCapture outer) {
        this.cluster = cluster;
        this.leases = leases;
        this.outer = outer;
    }

    /** @param cluster stands for the cluster whose broadcasts are wanted, since another has others under the same ids */
    static BroadcastCapture begin(Object cluster) {
        BroadcastCapture capture = new BroadcastCapture(cluster, ConcurrentHashMap.newKeySet(), CURRENT.get());
        CURRENT.set(capture);
        return capture;
    }

    /** A handle is being encoded that needs these broadcasts. Returns whether anyone notes that. */
    static boolean note(Object cluster, Collection<BroadcastLease> leases) {
        BroadcastCapture capture = CURRENT.get();
        if (capture != null && capture.cluster == cluster) {
            capture.leases.addAll(leases);
            return true;
        }
        return false;
    }

    /** The set that the leases are added to. */
    Set<BroadcastLease> leases() {
        return leases;
    }

    /** The stage, with the broadcasts that were noted so far. */
    Stage addTo(Stage stage) {
        return leases.isEmpty() ? stage : stage.withBroadcastLeases(leases);
    }

    /** Only closing frees the broadcasts that were noted so far. */
    void keepUntilClosed() {
        for (BroadcastLease lease : leases) {
            if (lease instanceof Broadcasts.Anchor anchor) {
                anchor.keepUntilClosed();
            }
        }
    }

    @Override
    public void close() {
        if (cluster == null) {
            return;
        }
        cluster = null;
        if (outer == null) {
            CURRENT.remove();
        } else {
            CURRENT.set(outer);
        }
    }
}
