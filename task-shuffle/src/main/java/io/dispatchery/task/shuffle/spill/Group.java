package io.dispatchery.task.shuffle.spill;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.task.PermanentFailureException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The encoded values of one key, in pages. It may be larger than memory, and can be read many times. */
public final class Group {
    private static final int PAGE = 32 << 10;

    private final Groups owner;
    private final Workspace workspace;
    private final List<Page> full = new ArrayList<>(0);
    private ByteSink last = new ByteSink(32);
    private long countBeforeLast;
    private long count;
    private long heapBytes;
    private boolean spilled;

    Group(Groups owner, Workspace workspace) {
        this.owner = owner;
        this.workspace = workspace;
    }

    public void add(byte[] bytes, int offset, int length) throws IOException {
        last.write(bytes, offset, length);
        count++;
        if (last.size() >= PAGE) {
            // The page itself, and a guess at its values once they are decoded.
            long weight = 3L * last.size() + 32 * (count - countBeforeLast);
            heapBytes += weight - last.size();
            spilled = spilled || !owner.tryHold(weight);
            full.add(
                    spilled
                            ? new Stored(countBeforeLast, owner, owner.store(last), last.size())
                            : new Held(countBeforeLast, last.toByteArray()));
            countBeforeLast = count;
            last = new ByteSink(2 * PAGE);
        }
    }

    public int pages() {
        return full.size() + 1;
    }

    /** The values of one page, one after another. */
    public ByteSource open(int page) {
        return page < full.size() ? full.get(page).open() : new ByteSource(last.array(), 0, last.size());
    }

    /** As {@link #open}, for the last time, so that the page can leave the heap. */
    ByteSource take(int page) {
        ByteSource values = open(page);
        if (page < full.size()) {
            full.set(page, new Held(startOf(page), new byte[0]));
        }
        return values;
    }

    boolean isSpilled() {
        return spilled;
    }

    /** The values: an ordinary list if they fit in memory, and if not a view that lasts as long as the attempt. */
    public <V> List<V> toList() {
        if (spilled) {
            return toPagedList();
        }
        List<V> values = new ArrayList<>(size());
        for (int page = 0; page < pages(); page++) {
            for (ByteSource source = open(page); source.hasMore(); ) {
                values.add(workspace.read(source));
            }
        }
        return values;
    }

    /** The values, as a view that decodes a page at a time and lasts as long as the attempt. */
    public <V> List<V> toPagedList() {
        return new SpilledList<>(this, size(), workspace.serializer());
    }

    private int size() {
        if (count > Integer.MAX_VALUE) {
            throw tooLarge("a list");
        }
        return (int) count;
    }

    /** The index of a page's first value. */
    long startOf(int page) {
        return page < full.size() ? full.get(page).start() : countBeforeLast;
    }

    long heapBytes() {
        return heapBytes;
    }

    PermanentFailureException tooLarge(String limit) {
        return new PermanentFailureException("one key has " + count + " values, which is too many for " + limit
                + "; reduce them where they are grouped, or use reduceByKey or aggregateByKey");
    }

    private interface Page {
        long start();

        ByteSource open();
    }

    @SuppressWarnings("ArrayRecordComponent") // Pages are never compared.
    private record Held(long start, byte[] bytes) implements Page {
        @Override
        public ByteSource open() {
            return new ByteSource(bytes);
        }
    }

    private record Stored(long start, Groups owner, long position, int length) implements Page {
        @Override
        public ByteSource open() {
            return new ByteSource(owner.load(position, length));
        }
    }
}
