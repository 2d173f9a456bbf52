package io.dispatchery.beam.shuffle;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.task.shuffle.spill.Entries;
import io.dispatchery.task.shuffle.spill.Group;
import io.dispatchery.task.shuffle.spill.Groups;
import io.dispatchery.task.shuffle.spill.Sorter;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.jspecify.annotations.Nullable;

/**
 * Merges the windows of one key, and sorts its records by the windows that they end up in. It merges after each batch of records,
 * so that only merged windows stay on the heap.
 */
final class WindowMerger {
    private static final int LEAST_BATCH = 10_000;

    private final WindowFn<Object, BoundedWindow> windowFn;
    private final Coder<BoundedWindow> windowCoder;
    private final Sorter sorter;
    /** Each record after its length, without its window. */
    private final Group records;
    /** For each record, the number of the window that it was in after its batch. */
    private final Group numbers;

    private final Map<BoundedWindow, Merged> current = new LinkedHashMap<>();
    private final List<Merged> numbered = new ArrayList<>();
    private final List<Merged> batch = new ArrayList<>();
    private final ByteSink scratch = new ByteSink();
    private int batchSize = LEAST_BATCH;

    /** A window, in a forest whose roots are the windows that have not been merged into others. */
    private static final class Merged {
        private BoundedWindow window;
        private @Nullable Merged into;
        private int number = -1;

        Merged(BoundedWindow window) {
            this.window = window;
        }
    }

    WindowMerger(Grouping grouping, Workspace workspace, Groups groups) {
        windowFn = grouping.windowing().getWindowFn();
        windowCoder = grouping.windowCoder();
        sorter = new Sorter(workspace, null);
        records = groups.create();
        numbers = groups.create();
    }

    /** Takes a record from its window to its end. */
    void add(ByteSource record, int end) throws Exception {
        batch.add(current.computeIfAbsent(Encodings.decode(windowCoder, record), Merged::new));
        scratch.truncate(0);
        scratch.writeBytes(record.array(), record.position(), end - record.position());
        records.add(scratch.array(), 0, scratch.size());
        if (batch.size() == batchSize) {
            mergeBatch();
        }
    }

    /** The records without their windows. Their prefixes are for {@link #window}. */
    Entries sortedByWindow() throws Exception {
        if (!batch.isEmpty()) {
            mergeBatch();
        }
        int pageOfNumbers = 0;
        ByteSource number = numbers.open(0);
        for (int page = 0; page < records.pages(); page++) {
            for (ByteSource record = records.open(page); record.hasMore(); ) {
                number = number.hasMore() ? number : numbers.open(++pageOfNumbers);
                int length = record.readCount();
                int start = record.take(length);
                sorter.add(numberOfRoot(numbered.get(number.readCount())), record.array(), start, length);
            }
        }
        return sorter.sorted();
    }

    BoundedWindow window(long prefix) {
        return numbered.get((int) prefix).window;
    }

    void release() {
        sorter.release();
    }

    private void mergeBatch() throws Exception {
        List<BoundedWindow> before = List.copyOf(current.keySet());
        windowFn.mergeWindows(windowFn.new MergeContext() {
            @Override
            public Collection<BoundedWindow> windows() {
                return before;
            }

            @Override
            public void merge(Collection<BoundedWindow> parts, BoundedWindow result) {
                Merged whole = current.remove(result);
                for (BoundedWindow part : parts) {
                    whole = union(whole, current.remove(part));
                }
                requireNonNull(whole, "a window function merged windows that it was not given").window = result;
                current.put(result, whole);
            }
        });
        for (Merged window : batch) {
            scratch.truncate(0);
            scratch.writeVarLong(numberOfRoot(window));
            numbers.add(scratch.array(), 0, scratch.size());
        }
        batch.clear();
        batchSize = Math.max(LEAST_BATCH, current.size());
    }

    /** The root is one that has a number if either has, so a window that keeps growing takes no more of them. */
    private static @Nullable Merged union(@Nullable Merged first, @Nullable Merged second) {
        if (first == null || second == null) {
            return first != null ? first : second;
        }
        Merged root = first.number >= 0 ? first : second;
        (first.number >= 0 ? second : first).into = root;
        return root;
    }

    private int numberOfRoot(Merged window) {
        Merged root = window;
        while (root.into != null) {
            root.into = root.into.into != null ? root.into.into : root.into;
            root = root.into;
        }
        if (root.number < 0) {
            root.number = numbered.size();
            numbered.add(root);
        }
        return root.number;
    }
}
