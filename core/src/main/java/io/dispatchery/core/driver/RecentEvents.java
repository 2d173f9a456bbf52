package io.dispatchery.core.driver;

import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The scheduler's last events, for the log of a crash. Only names are kept, so no job's data is. It lives on the loop. */
final class RecentEvents {
    static final long NO_ID = -1;

    private static final int KEPT = 64;

    private final String[] names = new String[KEPT];
    private final long[] ids = new long[KEPT];
    private final @Nullable String[] executors = new String[KEPT];
    private final long[] repeats = new long[KEPT];
    private long count;

    /** Events that are alike and follow one another take one place, so ticks do not push out all the rest. */
    void add(String name, long id, @Nullable String executorId) {
        int last = Math.floorMod(count - 1, KEPT);
        if (ids[last] == id && name.equals(names[last]) && Objects.equals(executors[last], executorId)) {
            repeats[last]++;
            return;
        }
        int next = Math.floorMod(count++, KEPT);
        names[next] = name;
        ids[next] = id;
        executors[next] = executorId;
        repeats[next] = 1;
    }

    /** A line for each event, oldest first. */
    String describe() {
        StringJoiner lines = new StringJoiner("\n");
        for (long event = Math.max(0, count - KEPT); event < count; event++) {
            int at = Math.floorMod(event, KEPT);
            lines.add("  " + names[at]
                    + (ids[at] == NO_ID ? "" : " " + ids[at])
                    + (executors[at] == null ? "" : " from executor " + executors[at])
                    + (repeats[at] == 1 ? "" : " (" + repeats[at] + " times)"));
        }
        return lines.toString();
    }
}
