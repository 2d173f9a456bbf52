package io.dispatchery.client.plan;

import io.dispatchery.api.job.Driver;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The stages that one call of {@code cache()} made of a node. An iteration builds each snapshot on the one before, and
 * would keep the functions of all its rounds. So a snapshot is retired once it is far enough behind: its node forgets its
 * functions and parents and reads these stages from then on, and their bytes go to disk. Its cluster's caches guard it.
 */
public final class Snapshot<T> {
    /** A snapshot is retired when a new one reaches it through no fewer snapshots than this, itself included. */
    private static final int RETIRED_AT_DISTANCE = 4;

    private final Node<T> node;
    private final Node.Stored<T> records;
    private final int number;
    private List<Snapshot<?>> sources;
    private List<Blob> blobs;

    /** What a planner has read and encoded for a cache. */
    public static final class Parts {
        final List<Snapshot<?>> sources = new ArrayList<>();
        final List<Blob> blobs = new ArrayList<>();

        Parts() {}
    }

    private Snapshot(Node<T> node, Node.Stored<T> records, Parts parts) {
        this.node = node;
        this.records = records;
        this.number = ++node.snapshots;
        this.sources = parts.sources;
        this.blobs = parts.blobs;
    }

    /** Makes later plans read these records in place of the node and its ancestors, until {@link Node#dropSnapshot}. */
    public static <T> void take(Node<T> node, Node.Stored<T> records, Parts parts, Driver driver) {
        Snapshot<T> snapshot = new Snapshot<>(node, records, parts);
        node.snapshot = snapshot;
        Set<Snapshot<?>> seen = new HashSet<>();
        List<Snapshot<?>> level = List.of(snapshot);
        for (int distance = 0; distance < RETIRED_AT_DISTANCE; distance++) {
            List<Snapshot<?>> behind = new ArrayList<>();
            for (Snapshot<?> later : level) {
                later.sources.stream().filter(seen::add).forEach(behind::add);
            }
            level = behind;
        }
        level.forEach(old -> old.retire(driver));
    }

    Node.Stored<T> records() {
        return records;
    }

    private void retire(Driver driver) {
        // A node that was cached again since may have captured other values.
        if (number == node.snapshots) {
            node.recipe = records;
        }
        blobs.forEach(blob -> blob.spill(driver));
        blobs = List.of();
        sources = List.of();
    }
}
