package io.dispatchery.task.shuffle.spill;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stable merge: of equal entries, those of an earlier source come first. */
final class Merge extends Entries {
    private static final Object NOT_DECODED = new Object();

    private final Entries[] sources;
    private final @Nullable SortOrder ties;
    private final Workspace workspace;
    private final long[] prefixes;
    private final Object[] keys;

    /** The sources that have an entry, as a binary heap. */
    private final int[] heap;

    private int size;
    private boolean started;

    Merge(List<Entries> sources, @Nullable SortOrder ties, Workspace workspace) {
        this.sources = sources.toArray(new Entries[0]);
        this.ties = ties;
        this.workspace = workspace;
        prefixes = new long[sources.size()];
        keys = new Object[sources.size()];
        heap = new int[sources.size()];
        for (int source = 0; source < heap.length; source++) {
            if (advance(source)) {
                heap[size++] = source;
            }
        }
        for (int place = size / 2 - 1; place >= 0; place--) {
            siftDown(place);
        }
    }

    @Override
    public boolean next() {
        if (started && size > 0) {
            if (!advance(heap[0])) {
                heap[0] = heap[--size];
            }
            siftDown(0);
        }
        started = true;
        return size > 0 && found(sources[heap[0]]);
    }

    private boolean advance(int source) {
        boolean more = sources[source].next();
        prefixes[source] = sources[source].prefix();
        keys[source] = NOT_DECODED;
        return more;
    }

    private void siftDown(int from) {
        int source = heap[from];
        int place = from;
        for (int child = 2 * place + 1; child < size; child = 2 * place + 1) {
            if (child + 1 < size && precedes(heap[child + 1], heap[child])) {
                child++;
            }
            if (precedes(source, heap[child])) {
                break;
            }
            heap[place] = heap[child];
            place = child;
        }
        heap[place] = source;
    }

    private boolean precedes(int first, int second) {
        if (prefixes[first] != prefixes[second]) {
            return prefixes[first] < prefixes[second];
        }
        int order = ties == null ? 0 : ties.compare(key(first), key(second));
        return order == 0 ? first < second : order < 0;
    }

    private Object key(int source) {
        if (keys[source] == NOT_DECODED) {
            keys[source] = workspace.read(sources[source].open());
        }
        return keys[source];
    }
}
