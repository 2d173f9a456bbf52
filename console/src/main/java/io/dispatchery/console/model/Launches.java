package io.dispatchery.console.model;

import io.dispatchery.api.event.AttemptInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The attempts of a stage that were launched and have not ended, by the range. */
final class Launches {
    private static final int MOST_ATTEMPTS = 50_000;

    /** By the id of their first attempt. */
    private final NavigableMap<Long, Range> ranges = new TreeMap<>();

    private int attempts;
    private long bytes;

    private record Range(Launch first, int count) {}

    void add(Launch first, int count) {
        if (Text.isName(first.info().executorId())) {
            put(first, 0, Math.min(count, MOST_ATTEMPTS - attempts));
        }
    }

    /** Takes out consecutive attempts of one launch, and returns that launch as the first of them had it. */
    @Nullable
    Launch remove(AttemptInfo first, int count) {
        Map.Entry<Long, Range> entry = ranges.floorEntry(first.id());
        long skipped = entry == null ? -1 : first.id() - entry.getKey();
        if (entry == null || skipped < 0 || skipped >= entry.getValue().count) {
            return null;
        }
        Range range = entry.getValue();
        ranges.remove(entry.getKey());
        account(range, -1);
        put(range.first, 0, (int) skipped);
        put(range.first, (int) Math.min(range.count, skipped + count), range.count);
        return new Launch(first, range.first.time(), range.first.cold());
    }

    void clear() {
        ranges.clear();
        attempts = 0;
        bytes = 0;
    }

    /** One for each attempt. */
    List<Launch> all() {
        List<Launch> all = new ArrayList<>(attempts);
        for (Range range : ranges.values()) {
            for (int i = 0; i < range.count; i++) {
                all.add(range.first.plus(i));
            }
        }
        return all;
    }

    /** What they take once {@link #all} has listed them. */
    long bytes() {
        return bytes;
    }

    private void put(Launch first, int from, int to) {
        if (from < to) {
            Range range = new Range(first.plus(from), to - from);
            if (ranges.putIfAbsent(range.first.info().id(), range) == null) {
                account(range, 1);
            }
        }
    }

    private void account(Range range, int sign) {
        attempts += sign * range.count;
        bytes += (200 + Text.bytes(range.first.info().executorId())) * range.count * sign;
    }
}
