package io.dispatchery.core.scheduler.graph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the accumulator updates that a job's result must carry: those of its lineage that the host has not acknowledged.
 * The search enters only the part of a lineage that has some, so a long iteration does not pay for its earlier rounds.
 */
final class UpdateReports {
    /** The stages that may have such updates, or an ancestor that does. Their consumers are always here too. */
    private final Set<StageState> marked = new HashSet<>();

    void added(StageState stage) {
        for (int i = 0; i < stage.inputs().size() && !marked.isEmpty(); i++) {
            if (marked.contains(stage.inputs().get(i).producer())) {
                marked.add(stage);
            }
        }
    }

    void removed(StageState stage) {
        marked.remove(stage);
    }

    /** The stage's ledger has changed, and its updates may have with it. */
    void changed(StageState stage) {
        if (unacknowledged(stage) == null || marked.contains(stage)) {
            return;
        }
        Deque<StageState> todo = new ArrayDeque<>();
        for (StageState next = stage; next != null; next = todo.poll()) {
            if (marked.add(next)) {
                next.consumers().forEach(edge -> todo.add(edge.consumer()));
            }
        }
    }

    /** The stages, producers first, among this one and its ancestors whose updates are not acknowledged. */
    List<StageState> toReport(StageState last) {
        if (!marked.contains(last)) {
            return List.of();
        }
        NavigableSet<StageState> lineage = new TreeSet<>();
        Deque<StageState> todo = new ArrayDeque<>();
        for (StageState next = last; next != null; next = todo.poll()) {
            if (marked.contains(next) && lineage.add(next)) {
                next.inputs().forEach(edge -> todo.add(edge.producer()));
            }
        }
        List<StageState> found = new ArrayList<>();
        for (StageState stage : lineage) {
            if (unacknowledged(stage) != null) {
                found.add(stage);
            } else if (stage.inputs().stream().noneMatch(edge -> marked.contains(edge.producer()))) {
                marked.remove(stage);
            }
        }
        return found;
    }

    private static @Nullable Updates unacknowledged(StageState stage) {
        Updates updates = stage.ledger().updates();
        return updates == null || updates.isAcknowledged() ? null : updates;
    }
}
