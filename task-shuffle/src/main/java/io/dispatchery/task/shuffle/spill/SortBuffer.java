package io.dispatchery.task.shuffle.spill;

import io.dispatchery.api.bytes.ByteSource;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Encoded records in pages, with an index of prefixes and addresses. Only the index is sorted. */
final class SortBuffer extends Entries {
    /** What comparing a tied record needs, beside its decoded key. */
    static final int BYTES_PER_TIE = 64;

    /** An address is a page number and this many bits of offset. Larger arrays would fragment a small heap. */
    private static final int PAGE_BITS = 18;

    private static final int PAGE = 1 << PAGE_BITS;
    private static final int MAX_PAGES = 1 << (Integer.SIZE - 1 - PAGE_BITS);
    private static final int FIRST_PAGE = 1 << 10;
    private static final VarHandle LENGTH = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());

    private static final int LOOK_AHEAD = 32;
    private static final int CACHE_LINE = 64;
    private static final int PREFETCHED_LINES = 3;

    private byte[][] pages = new byte[4][];
    private int pageCount;
    private byte[] page = {};
    private int pageEnd;
    private long pageBytes;
    private long[] prefixes = new long[16];
    private int[] addresses = new int[16];
    private int count;
    private int position;

    @SuppressWarnings("UnusedVariable") // Keeps the JIT compiler from dropping the loads of a prefetch.
    private int prefetched;

    void add(long prefix, byte[] bytes, int offset, int length) {
        if (page.length - pageEnd - Integer.BYTES < length) {
            addPage(Integer.BYTES + length);
        }
        if (count == prefixes.length) {
            prefixes = Arrays.copyOf(prefixes, 2 * count);
            addresses = Arrays.copyOf(addresses, 2 * count);
        }
        prefixes[count] = prefix;
        addresses[count++] = (pageCount - 1) << PAGE_BITS | pageEnd;
        LENGTH.set(page, pageEnd, length);
        System.arraycopy(bytes, offset, page, pageEnd + Integer.BYTES, length);
        pageEnd += Integer.BYTES + length;
    }

    /** Counts the index as if it had just doubled. */
    long heapBytes() {
        return pageBytes + (long) count * PrefixSort.BYTES_PER_ENTRY * 3 / 2;
    }

    boolean isFull() {
        return pageCount == MAX_PAGES;
    }

    /** Ends the adding. */
    Entries sort(@Nullable SortOrder ties, Workspace workspace) {
        PrefixSort.sort(prefixes, addresses, count);
        for (int from = 0, to = 1; ties != null && from < count; to++) {
            if (to == count || prefixes[to] != prefixes[from]) {
                if (to - from > 1) {
                    sortTies(from, to, ties, workspace);
                }
                from = to;
            }
        }
        return this;
    }

    @Override
    public boolean next() {
        if (position == count) {
            return false;
        }
        if (position % LOOK_AHEAD == 0) {
            prefetch(position, Math.min(count, position + LOOK_AHEAD));
        }
        int address = addresses[position];
        return found(prefixes[position++], pageOf(address), startOf(address), lengthAt(address));
    }

    /** Sorted records lie anywhere. Loads that do not wait for each other let their cache misses overlap. */
    private void prefetch(int from, int to) {
        // Copying a few bytes loads a whole line from where they start.
        int reach = (int) Math.min(PREFETCHED_LINES * CACHE_LINE, pageBytes / count + CACHE_LINE);
        int sum = 0;
        for (int offset = 0; offset < reach + CACHE_LINE; offset += CACHE_LINE) {
            for (int i = from; i < to; i++) {
                byte[] bytes = pageOf(addresses[i]);
                sum += bytes[Math.min(bytes.length - 1, (addresses[i] & (PAGE - 1)) + Math.min(offset, reach))];
            }
        }
        prefetched = sum;
    }

    private void sortTies(int from, int to, SortOrder ties, Workspace workspace) {
        Object[] keys = new Object[to - from];
        int[] unsorted = Arrays.copyOfRange(addresses, from, to);
        for (int i = 0; i < keys.length; i++) {
            if (i % LOOK_AHEAD == 0) {
                prefetch(from + i, Math.min(to, from + i + LOOK_AHEAD));
            }
            keys[i] = workspace.read(new ByteSource(pageOf(unsorted[i]), startOf(unsorted[i]), lengthAt(unsorted[i])));
        }
        int[] order = TieSort.of(keys, ties, workspace.context());
        for (int i = 0; i < order.length; i++) {
            addresses[from + i] = unsorted[order[i]];
        }
    }

    /** A record that is longer than a page gets one that it fills, so no offset outgrows its bits. */
    private void addPage(int needed) {
        page = new byte[Math.max(needed, (int) Math.min(PAGE, Math.max(FIRST_PAGE, pageBytes)))];
        pageEnd = 0;
        pageBytes += page.length;
        if (pageCount == pages.length) {
            pages = Arrays.copyOf(pages, 2 * pageCount);
        }
        pages[pageCount++] = page;
    }

    private byte[] pageOf(int address) {
        return pages[address >>> PAGE_BITS];
    }

    private static int startOf(int address) {
        return (address & (PAGE - 1)) + Integer.BYTES;
    }

    private int lengthAt(int address) {
        return (int) LENGTH.get(pageOf(address), address & (PAGE - 1));
    }
}
