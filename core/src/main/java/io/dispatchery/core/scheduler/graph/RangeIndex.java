package io.dispatchery.core.scheduler.graph;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Finds the values whose ranges cover a position, without visiting the others. Never changed once made. */
final class RangeIndex<T> {
    /** The values that cover each position from a key up to the next key. */
    private final NavigableMap<Integer, List<T>> segments = new TreeMap<>();

    /** A value for the positions from {@code from} to below {@code to}. */
    record Entry<T>(int from, int to, T value) {}

    RangeIndex(List<Entry<T>> entries) {
        segments.put(0, new ArrayList<>(1));
        for (Entry<T> entry : entries) {
            segments.put(entry.from, new ArrayList<>(1));
            segments.put(entry.to, new ArrayList<>(1));
        }
        for (Entry<T> entry : entries) {
            for (List<T> covering : segments.subMap(entry.from, entry.to).values()) {
                covering.add(entry.value);
            }
        }
    }

    List<T> at(int position) {
        return requireNonNull(segments.floorEntry(position)).getValue();
    }

    /** The first later position that other values may cover. */
    int nextChange(int position) {
        return requireNonNullElse(segments.higherKey(position), Integer.MAX_VALUE);
    }
}
