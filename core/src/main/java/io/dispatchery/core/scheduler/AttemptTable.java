package io.dispatchery.core.scheduler;

import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The attempts that one executor holds. */
final class AttemptTable {
    /** By last id, which cutting off a front does not change. */
    private final TreeMap<Long, Attempt> ranges = new TreeMap<>();

    private int size;

    int size() {
        return size;
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** Oldest first. */
    Collection<Attempt> all() {
        return ranges.values();
    }

    void add(Attempt attempt) {
        ranges.put(attempt.lastId(), attempt);
        size += attempt.count;
    }

    void remove(Attempt attempt) {
        ranges.remove(attempt.lastId());
        size -= attempt.count;
    }

    /** The one that stands for this id. */
    @Nullable
    Attempt covering(long id) {
        Map.Entry<Long, Attempt> entry = ranges.ceilingEntry(id);
        return entry == null || entry.getValue().id > id ? null : entry.getValue();
    }

    /** Sets apart some of those that it stands for. That costs as many steps as lie before their end. */
    Attempt setApart(Attempt held, int skipped, int most) {
        if (skipped > 0) {
            cutFront(held, skipped);
        }
        return most < held.count ? cutFront(held, most) : held;
    }

    private Attempt cutFront(Attempt held, int few) {
        Attempt front = held.cutFront(few);
        ranges.put(front.lastId(), front);
        front.stage.setLive(front, front);
        return front;
    }
}
