package io.dispatchery.task.shuffle.spill;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.task.TaskOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes records for the segments of an attempt's output in any order, as a shuffle or a stage with several outputs makes
 * them. It keeps a chain of pages for each segment, spills them if it must, and writes them in the order of their segments at
 * the end. Each record is written after its length, so it is read with {@link io.dispatchery.api.bytes.ByteSource#readBytes}.
 * The bytes written do not depend on when it spills.
 */
public final class SegmentBuffer {
    private static final int PAGE = 32 << 10;
    private static final int PAGE_OVERHEAD = 80;
    private static final int LEAST_ROOM = 32;

    private final Workspace workspace;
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

    // These describe the record that has been started.
    private int segment;
    private int start;
    private int capacity;

    public SegmentBuffer(Workspace workspace, int segments) {
        this.workspace = workspace;
        memory = new Reservation(workspace.context());
        runs = new Runs(workspace);
        open = new ByteSink[segments];
    }

    /** Starts a record. Add its bytes to the result, and hand that to {@link #endRecord} before any other call. */
    public ByteSink startRecord(int inSegment) throws IOException {
        ByteSink page = open[inSegment];
        if (page == null || page.array().length - page.size() < room) {
            page = addPage(inSegment, page == null ? 0 : page.array().length);
        }
        segment = inSegment;
        capacity = page.array().length;
        start = page.extend(1);
        return page;
    }

    public void endRecord(ByteSink page) throws IOException {
        int length = page.size() - start - 1;
        if (length < 0x80) {
            page.array()[start] = (byte) length;
        } else {
            insertLength(page, length);
        }
        records++;
        if (length + LEAST_ROOM / 2 > room || page.array().length != capacity) {
            noteLongRecord(page, length);
        }
    }

    /** Adds a few bytes as they are, with no length before them. */
    public void append(int inSegment, byte[] bytes) throws IOException {
        addPage(inSegment, 0).write(bytes);
    }

    /** Whether another buffer may hold this much. If it is refused at first, this one spills to make room. */
    public boolean makeRoom(Reservation other, long bytes) throws IOException {
        if (other.covers(bytes)) {
            return true;
        }
        spill();
        return other.covers(bytes);
    }

    private void spill() {
        if (!pages.isEmpty()) {
            runs.add(takePages());
            Arrays.fill(open, null);
            memory.release();
            report();
        }
    }

    /** Writes the attempt's output. Each segment that is not empty starts with the header. */
    public void finish(byte[] header) throws IOException {
        TaskOutput output = workspace.context().output();
        OutputStream stream = null;
        long current = -1;
        for (Entries page = runs.merge(takePages(), null); page.next(); ) {
            workspace.context().checkKilled();
            if (stream == null || page.prefix() != current) {
                current = page.prefix();
                stream = output.segment((int) current);
                stream.write(header);
            }
            stream.write(page.bytes(), page.offset(), page.length());
        }
        memory.release();
        report();
    }

    /** Makes way for a length that needs more than the one byte that was left for it. */
    private void insertLength(ByteSink page, int length) {
        int extra = (Integer.SIZE - Integer.numberOfLeadingZeros(length) - 1) / 7;
        page.extend(extra);
        byte[] bytes = page.array();
        System.arraycopy(bytes, start + 1, bytes, start + 1 + extra, length);
        for (int i = 0; i <= extra; i++) {
            bytes[start + i] = (byte) ((length >>> (7 * i) & 0x7F) | (i < extra ? 0x80 : 0));
        }
    }

    private void noteLongRecord(ByteSink page, int length) throws IOException {
        room = Math.max(room, Math.min(PAGE / 16, length + LEAST_ROOM / 2));
        if (page.array().length > PAGE) {
            open[segment] = null;
        }
        held += page.array().length - capacity;
        if (!memory.covers(held)) {
            spill();
        }
    }

    private ByteSink addPage(int inSegment, int lastCapacity) throws IOException {
        int size = Math.min(PAGE, 2 * Math.max(room, lastCapacity));
        if (!memory.covers(held + size + PAGE_OVERHEAD)) {
            spill();
        }
        held += size + PAGE_OVERHEAD;
        if (pages.size() == segmentOfPage.length) {
            segmentOfPage = Arrays.copyOf(segmentOfPage, 2 * pages.size());
        }
        segmentOfPage[pages.size()] = inSegment;
        ByteSink page = new ByteSink(size);
        pages.add(page);
        open[inSegment] = page;
        if (size == PAGE) {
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
