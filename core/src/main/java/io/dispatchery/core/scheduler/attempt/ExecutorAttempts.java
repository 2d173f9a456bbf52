package io.dispatchery.core.scheduler.attempt;

import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The attempts that one executor holds, and how much work and data they are. */
public final class ExecutorAttempts {
    /** The key is the last id, which cutting off a front does not change. */
    private final NavigableMap<Long, Attempt> ranges = new TreeMap<>();

    private long expectedNanos;
    private long bytes;

    ExecutorAttempts() {}

    /** The attempts, oldest first. */
    public Collection<Attempt> all() {
        return ranges.values();
    }

    /** The sum of their {@link Launch#expectedNanos}. */
    public long expectedNanos() {
        return expectedNanos;
    }

    /** The bytes of the payloads and arguments that were sent with them. */
    public long bytes() {
        return bytes;
    }

    /** The attempt that stands for this id. */
    public @Nullable Attempt covering(long id) {
        Map.Entry<Long, Attempt> entry = ranges.ceilingEntry(id);
        return entry == null || entry.getValue().id() > id ? null : entry.getValue();
    }

    void add(Attempt attempt) {
        ranges.put(attempt.lastId(), attempt);
        weigh(attempt, attempt.count());
    }

    /** Lists a front that was cut off an attempt of this executor. */
    void addFront(Attempt front) {
        ranges.put(front.lastId(), front);
    }

    void remove(Attempt attempt) {
        ranges.remove(attempt.lastId());
        weigh(attempt, -attempt.count());
    }

    void weigh(Attempt attempt, int count) {
        expectedNanos += count * attempt.launch().expectedNanos();
        bytes += count * attempt.sent().bytesEach();
    }
}
