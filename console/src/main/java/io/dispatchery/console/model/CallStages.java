package io.dispatchery.console.model;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The function of each call's stage, while that runs and for a time afterwards, since lines and samples come late. */
final class CallStages {
    private static final int MOST_HELD = 20_000;
    private static final int LATEST = 1 << 17;

    private final Map<Long, Held> held = new HashMap<>();

    // Stages have consecutive ids, so the latest take each other's places in turn. A run with no call makes no room.
    private long[] ids = new long[0];
    private FunctionState[] functions = new FunctionState[0];

    private record Held(FunctionState function, int count) {}

    /** Counts the stage's own run and its attempts, which may outlast that. */
    void hold(long stage, FunctionState function, int change) {
        Held before = held.remove(stage);
        int count = change + (before == null ? 0 : before.count);
        if (count > 0 && held.size() < MOST_HELD) {
            held.put(stage, new Held(function, count));
            return;
        }
        if (ids.length == 0) {
            ids = new long[LATEST];
            functions = new FunctionState[LATEST];
        }
        ids[place(stage)] = stage;
        functions[place(stage)] = function;
    }

    @Nullable
    FunctionState functionOf(long stage) {
        Held running = held.isEmpty() ? null : held.get(stage);
        if (running != null) {
            return running.function;
        }
        return ids.length > 0 && ids[place(stage)] == stage ? functions[place(stage)] : null;
    }

    private static int place(long stage) {
        return Math.floorMod(stage, LATEST);
    }
}
