package io.dispatchery.task.shuffle;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskOutput;
import io.dispatchery.task.shuffle.spill.Entries;
import io.dispatchery.task.shuffle.spill.PrefixSort;
import io.dispatchery.task.shuffle.spill.Reservation;
import io.dispatchery.task.shuffle.spill.Runs;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Encodes records at once into pages, a chain of them for each segment, and at the end writes the pages in the order of
 * their segments. A record is its length, its key and its value. A length of zero is followed by a tag and
 * something other than a record. The bytes written do not depend on when it spills.
 */
final class SegmentWriter {
    /** The tag of the records' header, with which each segment starts if there is one. */
    static final int HEADER = 0;

    /** The tag of the report that ends the first segment. */
    private static final int HASHINGS = 1;

    private static final int PAGE = 32 << 10;
    private static final int PAGE_OVERHEAD = 80;
    private static final int LEAST_ROOM = 32;

    private final Workspace workspace;
    private final Serializer.Batch batch;
    private final Reservation memory;
    private final Runs runs;

    /** The page that each segment is filling. */
    private final @Nullable ByteSink[] open;

    private List<ByteSink> pages = new ArrayList<>();
    private long[] segmentOfPage = new long[16];
    private long held;

    /** A page with less room than this is closed, since a record might make it grow. */
    private int room = LEAST_ROOM;

    private long records;

    SegmentWriter(Workspace workspace, int segments) {
        this.workspace = workspace;
        batch = workspace.batch();
        memory = new Reservation(workspace.context());
        runs = new Runs(workspace);
        open = new ByteSink[segments];
    }

    void write(int segment, @Nullable Object key, @Nullable Object value) throws IOException {
        ByteSink page = open[segment];
        if (page == null || page.array().length - page.size() < room) {
            page = addPage(segment, page == null ? 0 : page.array().length);
        }
        int capacity = page.array().length;
        int start = page.extend(1);
        batch.write(key, page);
        batch.write(value, page);
        int length = page.size() - start - 1;
        if (length < 0x80) {
            page.array()[start] = (byte) length;
        } else {
            insertLength(page, start, length);
        }
        records++;
        if (length + LEAST_ROOM / 2 > room || page.array().length != capacity) {
            noteLongRecord(segment, page, length, capacity);
        }
    }

    /** Reports to the first segment's {@link HashAgreement}. No record may follow. */
    void writeHashings(Map<String, String> hashings) throws IOException {
        if (!hashings.isEmpty()) {
            ByteSink page = addPage(0, 0);
            page.write(0);
            page.write(HASHINGS);
            page.writeMap(hashings, ByteSink::writeString);
        }
    }

    void spill() {
        if (!pages.isEmpty()) {
            runs.add(takePages());
            Arrays.fill(open, null);
            memory.release();
            report();
        }
    }

    void finish() throws IOException {
        TaskOutput output = workspace.context().output();
        byte[] header = header();
        OutputStream stream = null;
        long segment = -1;
        for (Entries page = runs.merge(takePages(), null); page.next(); ) {
            workspace.context().checkKilled();
            if (stream == null || page.prefix() != segment) {
                segment = page.prefix();
                stream = output.segment((int) segment);
                stream.write(header);
            }
            stream.write(page.bytes(), page.offset(), page.length());
        }
        memory.release();
        report();
    }

    private byte[] header() {
        byte[] header = batch.header();
        if (header.length == 0) {
            return header;
        }
        ByteSink marked = new ByteSink();
        marked.write(0);
        marked.write(HEADER);
        marked.writeBytes(header);
        return marked.toByteArray();
    }

    /** Makes way for a length that needs more than the one byte that was left for it. */
    private static void insertLength(ByteSink page, int start, int length) {
        int extra = (Integer.SIZE - Integer.numberOfLeadingZeros(length) - 1) / 7;
        page.extend(extra);
        byte[] bytes = page.array();
        System.arraycopy(bytes, start + 1, bytes, start + 1 + extra, length);
        for (int i = 0; i <= extra; i++) {
            bytes[start + i] = (byte) ((length >>> (7 * i) & 0x7F) | (i < extra ? 0x80 : 0));
        }
    }

    private void noteLongRecord(int segment, ByteSink page, int length, int capacityBefore) throws IOException {
        room = Math.max(room, Math.min(PAGE / 16, length + LEAST_ROOM / 2));
        if (page.array().length > PAGE) {
            open[segment] = null;
        }
        held += page.array().length - capacityBefore;
        if (!memory.covers(held)) {
            spill();
        }
    }

    private ByteSink addPage(int segment, int lastCapacity) throws IOException {
        int capacity = Math.min(PAGE, 2 * Math.max(room, lastCapacity));
        if (!memory.covers(held + capacity + PAGE_OVERHEAD)) {
            spill();
        }
        held += capacity + PAGE_OVERHEAD;
        if (pages.size() == segmentOfPage.length) {
            segmentOfPage = Arrays.copyOf(segmentOfPage, 2 * pages.size());
        }
        segmentOfPage[pages.size()] = segment;
        ByteSink page = new ByteSink(capacity);
        pages.add(page);
        open[segment] = page;
        if (capacity == PAGE) {
            report();
        }
        return page;
    }

    /** The pages so far, which must be consumed before another record is written. */
    private Entries takePages() {
        List<ByteSink> taken = pages;
        pages = new ArrayList<>();
        held = 0;
        int[] order = new int[taken.size()];
        for (int page = 0; page < order.length; page++) {
            order[page] = page;
        }
        PrefixSort.sort(segmentOfPage, order, order.length);
        return new Entries() {
            private int position;

            @Override
            public boolean next() {
                if (position == order.length) {
                    return false;
                }
                ByteSink page = taken.get(order[position]);
                return found(segmentOfPage[position++], page.array(), 0, page.size());
            }
        };
    }

    private void report() {
        workspace.context().checkKilled();
        workspace.context().metrics().add(Metric.RECORDS_OUT, records);
        records = 0;
    }
}
