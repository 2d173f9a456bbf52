package io.dispatchery.task.shuffle.spill;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a buffer has spilled. Entries that compare equal come back in the order of their spilling. */
public final class Runs {
    private static final int MAX_FAN_IN = 64;

    /** What the buffers of one merge may hold. Long entries make the merge narrower, down to two runs. */
    private static final long MERGE_BYTES = MAX_FAN_IN * Run.BUFFER;

    private final Workspace workspace;
    private List<Run> runs = new ArrayList<>(0);

    public Runs(Workspace workspace) {
        this.workspace = workspace;
    }

    public boolean isEmpty() {
        return runs.isEmpty();
    }

    public void add(Entries sorted) {
        runs.add(Run.write(sorted, workspace));
    }

    /**
     * Merges all runs with entries that came after them.
     *
     * @param ties orders entries of one prefix by the value that they start with; null if they count as equal
     */
    public Entries merge(Entries newest, @Nullable SortOrder ties) {
        if (runs.isEmpty()) {
            return newest;
        }
        int longest = Run.BUFFER;
        for (Run run : runs) {
            longest = Math.max(longest, run.longest());
        }
        int fanIn = (int) Math.max(2, MERGE_BYTES / longest);
        while (runs.size() > fanIn) {
            mergeNeighbours(fanIn, ties);
        }
        List<Entries> sources = open(runs);
        sources.add(newest);
        return new Merge(sources, ties, workspace);
    }

    /** One pass, which stops as soon as few enough runs are left. */
    private void mergeNeighbours(int fanIn, @Nullable SortOrder ties) {
        List<Run> fewer = new ArrayList<>();
        for (int from = 0; from < runs.size(); ) {
            int left = runs.size() - from;
            int excess = fewer.size() + left - fanIn;
            int count = Math.min(Math.min(fanIn, left), excess + 1);
            List<Run> group = runs.subList(from, from + count);
            fewer.add(count == 1 ? group.get(0) : Run.write(new Merge(open(group), ties, workspace), workspace));
            from += count;
        }
        runs = fewer;
    }

    private List<Entries> open(List<Run> group) {
        List<Entries> sources = new ArrayList<>();
        for (Run run : group) {
            sources.add(run.read(workspace));
        }
        return sources;
    }
}
