package io.dispatchery.client;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.job.Stage;
import io.dispatchery.client.plan.CallSite;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Planner;
import io.dispatchery.client.plan.Snapshot;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;

/**
 * The cached datasets of a cluster. A cache is a retained stage that writes each partition as one segment, so core
 * places its readers, spills it, and computes again what is lost. It ends at the latest when its node is unreachable.
 */
final class Caches {
    private final Session session;
    private final Map<Node<?>, Lease> leases = new WeakHashMap<>();

    Caches(Session session) {
        this.session = session;
    }

    /** The stage that writes a cache, the loader of its classes, and what went into it. */
    record Writer(Stage stage, ClassLoader loader, Snapshot.Parts parts) {}

    static Writer plan(Node<?> node, Planner planner) {
        Snapshot.Parts parts = planner.forSnapshot();
        return new Writer(
                StoredRecords.writeCache(planner, planner.fragment(node), CallSite.label("cache")),
                planner.loader(),
                parts);
    }

    synchronized <T> void add(Node<T> node, Supplier<Writer> plan) {
        if (leases.containsKey(node)) {
            return;
        }
        Writer writer = plan.get();
        Stage stage = writer.stage();
        Driver driver = session.driver();
        leases.put(node, session.cleaner().closeWith(node, driver.retain(stage, writer.loader())));
        Fragment<T> reading = StoredRecords.readCache(stage);
        Snapshot.take(node, new Node.Stored<>(reading, writer.loader(), Set.of()), writer.parts(), driver);
    }

    synchronized void remove(Node<?> node) {
        Lease lease = leases.remove(node);
        if (lease != null) {
            node.dropSnapshot();
            lease.close();
        }
    }

    /** Cuts the node's lineage, which ends its cache too. Returns whether it had one. */
    synchronized <T> boolean replaceRecipe(Node<T> node, Node.Recipe<T> recipe) {
        boolean cached = leases.containsKey(node);
        node.replaceRecipe(recipe);
        remove(node);
        return cached;
    }
}
