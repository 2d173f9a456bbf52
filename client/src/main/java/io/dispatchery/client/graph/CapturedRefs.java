package io.dispatchery.client.graph;

import io.dispatchery.api.job.BroadcastLease;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.job.Stage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The refs that functions have captured. Each is tied to an empty broadcast that the functions' stages name, so it is kept
 * for exactly as long as a captured broadcast would be. Thread-safe.
 */
public final class CapturedRefs {
    private final Driver driver;
    private final RefGraph graph;
    private final HandleCleaner cleaner;
    private final Map<RefId, RefNode> nodes = new ConcurrentHashMap<>();

    /** The nodes that are not known to have a value, by the ids of their broadcasts. */
    private final Map<Long, RefNode> lacking = new ConcurrentHashMap<>();

    CapturedRefs(Driver driver, RefGraph graph, HandleCleaner cleaner) {
        this.driver = driver;
        this.graph = graph;
        this.cleaner = cleaner;
    }

    /** Lets tasks find the node, until the lease is closed or unreachable and no stage that names it can run. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback does not throw.
    public BroadcastLease add(RefId id, RefNode node, Object handle) {
        BroadcastLease broadcast = driver.broadcast(new byte[0]);
        graph.hold(node, handle);
        nodes.put(id, node);
        lacking.put(broadcast.id(), node);
        node.ended().thenAccept(outcome -> {
            if (!(outcome instanceof Outcome.Failed)) {
                lacking.remove(broadcast.id());
            }
        });
        broadcast.whenFreed(() -> {
            nodes.remove(id);
            lacking.remove(broadcast.id());
            graph.release(List.of(node));
        });
        Object anchor = new Object();
        return new Anchored(broadcast.id(), cleaner.closeWith(anchor, broadcast, 0), anchor);
    }

    /** The lease closes by itself once the anchor, which only this refers to, is unreachable. */
    private record Anchored(long id, Lease lease, Object anchor) implements BroadcastLease {
        @Override
        public void close() {
            lease.close();
        }
    }

    @Nullable
    RefNode find(RefId id) {
        return nodes.get(id);
    }

    /** The nodes that the stage, or any that it is computed from, has captured and that may have no value yet. */
    public List<RefNode> awaitedBy(Stage last) {
        if (!last.dependsOnBroadcasts() || lacking.isEmpty()) {
            return List.of();
        }
        Set<RefNode> awaited = new LinkedHashSet<>();
        Set<Stage> seen = new HashSet<>();
        Deque<Stage> rest = new ArrayDeque<>();
        for (Stage stage = last; stage != null; stage = rest.poll()) {
            if (stage.dependsOnBroadcasts() && seen.add(stage)) {
                stage.broadcasts().stream()
                        .map(lacking::get)
                        .filter(Objects::nonNull)
                        .forEach(awaited::add);
                stage.inputs().forEach(input -> rest.add(input.stage()));
            }
        }
        return List.copyOf(awaited);
    }
}
