package io.dispatchery.core.broadcast;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.dispatchery.api.job.Stage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps a closed broadcast for as long as a job or a lease could have a stage computed that reads it. Stages are counted
 * too, so a new round of an iteration costs its own stages and not its whole lineage. It lives on the scheduler's loop.
 */
public final class BroadcastUses {
    private final BroadcastEndpoint values;

    /** For each stage, how many jobs, leases and held stages need it. */
    private final Map<Stage, Integer> holders = new HashMap<>();

    /** For each broadcast, how many held stages read it. */
    private final Map<Long, Integer> readers = new HashMap<>();

    private final Map<Long, List<Runnable>> onRemoval = new HashMap<>();

    public BroadcastUses(BroadcastEndpoint values) {
        this.values = values;
    }

    /** A job or a lease has begun to need the stage. */
    public void hold(Stage stage) {
        count(stage, 1);
    }

    /** To be called once for each {@link #hold}. */
    public void release(Stage stage) {
        count(stage, -1);
    }

    /** The broadcast must be open. */
    public void whenRemoved(long id, Runnable action) {
        onRemoval.computeIfAbsent(id, absent -> new ArrayList<>()).add(action);
    }

    /** The broadcast's handle is closed. Returns false if it was before. */
    public boolean close(long id) {
        boolean first = values.close(id);
        removeIfUnused(id);
        return first;
    }

    private void count(Stage last, int change) {
        if (!last.dependsOnBroadcasts()) {
            return;
        }
        Deque<Stage> rest = new ArrayDeque<>();
        for (Stage stage = last; stage != null; stage = rest.poll()) {
            if (stage.dependsOnBroadcasts() && beginsOrEnds(holders, stage, change)) {
                for (long id : stage.broadcasts()) {
                    if (beginsOrEnds(readers, id, change)) {
                        removeIfUnused(id);
                    }
                }
                stage.inputs().forEach(input -> rest.add(input.stage()));
            }
        }
    }

    /** Changes a count by one, and returns whether it has left zero or reached it. */
    private static <K> boolean beginsOrEnds(Map<K, Integer> counts, K key, int change) {
        int count = requireNonNull(counts.merge(key, change, Integer::sum));
        if (count == 0) {
            counts.remove(key);
        }
        return count == 0 || count == change;
    }

    private void removeIfUnused(long id) {
        if (!values.isOpen(id) && !readers.containsKey(id)) {
            values.remove(id);
            requireNonNullElse(onRemoval.remove(id), List.<Runnable>of()).forEach(Runnable::run);
        }
    }
}
