package io.dispatchery.task.shuffle;

import io.dispatchery.task.shuffle.key.ContentKeys;
import io.dispatchery.task.shuffle.spill.Footprint;
import io.dispatchery.task.shuffle.spill.ResultSizes;
import org.jspecify.annotations.Nullable;

/**
 * One result for each key, with open addressing. While keys and results are plain numbers, it is one array
 * of primitives: an update touches one cache line, and the collector has nothing to trace.
 */
final class ResultTable<K, R> {
    private static final int FIRST_SLOTS = 64;
    private static final int MAX_SIZE = 1 << 27;

    /** An entry's share of the arrays while they double, which also covers sorting them. */
    private static final int BYTES_PER_ENTRY = 128;

    private static final long FREE = 0;
    private static final Object[] UNBOXED = {};

    /** Each has its own order of slots: keys that arrived in the order of a table's slots would pile up in it. */
    enum Side {
        MAP,
        REDUCE
    }

    private final long multiplier;
    private final Keys<K> rules;
    private final Footprint footprint;
    private final ResultSizes sizes;

    /** Two for each slot: the hash, and then the result's bits or, if results are objects, its note in {@link #sizes}. */
    private long[] cells = new long[2 * FIRST_SLOTS];

    private @Nullable Object[] keys = UNBOXED;
    private @Nullable Object[] results = UNBOXED;

    /** The class of all results, while they are kept as bits. */
    private @Nullable Class<?> numberType;

    /** The class of all keys, while only their hashes are kept. */
    private @Nullable Class<?> keyType;

    private int shift = Long.SIZE - Integer.numberOfTrailingZeros(FIRST_SLOTS);
    private int size;
    private long bytes;

    @SuppressWarnings("UnusedVariable") // Keeps the JIT compiler from dropping the loads of a prefetch.
    private long prefetched;

    ResultTable(Side side, Keys<K> rules, Footprint footprint) {
        this.multiplier = side == Side.MAP ? 0x9E3779B97F4A7C15L : 0xC2B2AE3D27D4EB4FL;
        this.rules = rules;
        this.footprint = footprint;
        this.sizes = new ResultSizes(footprint);
    }

    int size() {
        return size;
    }

    /** The heap that the table needs, which is more than any has once the arrays can grow no further. */
    long bytes() {
        return size < MAX_SIZE ? bytes + sizes.bytes() : Long.MAX_VALUE / 4;
    }

    /**
     * Brings into the processor's cache what finding these hashes will read. The loads do not wait for each other, so
     * a batch costs little more than one miss.
     */
    void prefetch(long[] hashes, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += cells[2 * home(hashes[i])];
        }
        prefetched = sum;
        if (keys != UNBOXED || results != UNBOXED) {
            int[] slots = new int[count];
            int found = 0;
            for (int i = 0; i < count; i++) {
                slots[found] = firstWithHash(hashes[i]);
                found += cells[2 * slots[found]] == FREE ? 0 : 1;
            }
            prefetchSlots(slots, 0, found);
        }
    }

    /** As {@link #prefetch}, for what some slots hold. They are all in use, so no mispredicted branch holds up the loads. */
    void prefetchSlots(int[] slots, int from, int to) {
        long sum = 0;
        for (int i = from; i < to; i++) {
            sum += cells[2 * slots[i] + 1];
        }
        prefetched = sum + touch(keys, slots, from, to) + touch(results, slots, from, to);
    }

    private static int touch(@Nullable Object[] objects, int[] slots, int from, int to) {
        int sum = 0;
        for (int i = from; i < to && objects != UNBOXED; i++) {
            sum += objects[slots[i]] instanceof String text && !text.isEmpty() ? text.charAt(text.length() - 1) : 0;
        }
        return sum;
    }

    /** The first slot that has this hash, or else a free one. */
    private int firstWithHash(long hash) {
        int slot = home(hash);
        while (cells[2 * slot] != hash && cells[2 * slot] != FREE) {
            slot = (slot + 1) & (capacity() - 1);
        }
        return slot;
    }

    /** The key's slot, or else the complement of the slot to {@link #insert} it in. */
    int find(long hash, K key) {
        long stored = stored(hash);
        boolean knownByHash = key != null && key.getClass() == keyType && hash != FREE;
        long[] table = cells;
        int mask = (table.length >> 1) - 1;
        for (int slot = home(stored); ; slot = (slot + 1) & mask) {
            long found = table[2 * slot];
            if (found == stored && (knownByHash || rules.equal(key(slot), key))) {
                return slot;
            } else if (found == FREE) {
                return ~slot;
            }
        }
    }

    void insert(int slot, long hash, K key, R result) {
        if (size == 0) {
            if (rules.isKnownByHash(key)) {
                keyType = key.getClass();
            } else {
                keys = new Object[capacity()];
            }
            if (result instanceof Long || result instanceof Integer || result instanceof Double) {
                numberType = result.getClass();
            } else {
                results = new Object[capacity()];
            }
        }
        if (keyType != null && (key == null || key.getClass() != keyType || hash == FREE)) {
            boxKeys();
        }
        cells[2 * slot] = stored(hash);
        bytes += BYTES_PER_ENTRY;
        if (keyType == null) {
            keys[slot] = key;
            bytes += footprint.of(key);
        }
        if (!storeBits(slot, result)) {
            storeObject(slot, result);
            cells[2 * slot + 1] = sizes.added(result);
        }
        if (++size > capacity() / 2) {
            grow();
        }
    }

    /** Replaces a result with what folding the value into it gave. */
    void update(int slot, R result, @Nullable Object value) {
        if (!storeBits(slot, result)) {
            storeObject(slot, result);
            cells[2 * slot + 1] = sizes.updated(cells[2 * slot + 1], result, value);
        }
    }

    /** Says that the next updates bring this many bytes, so that their results are watched closely. */
    void expect(long growth) {
        sizes.expect(growth);
    }

    private boolean storeBits(int slot, R result) {
        if (result == null || result.getClass() != numberType) {
            return false;
        }
        cells[2 * slot + 1] = result instanceof Long number
                ? number
                : result instanceof Integer number ? number : Double.doubleToRawLongBits((Double) result);
        return true;
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // What was put in, null or not, comes out.
    K key(int slot) {
        return (K) (keyType == null ? keys[slot] : ContentKeys.keyOf(hash(slot), keyType));
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // What was put in, null or not, comes out.
    R result(int slot) {
        long bits = cells[2 * slot + 1];
        if (numberType == Long.class) {
            return (R) Long.valueOf(bits);
        } else if (numberType == Integer.class) {
            return (R) Integer.valueOf((int) bits);
        } else if (numberType == Double.class) {
            return (R) Double.valueOf(Double.longBitsToDouble(bits));
        }
        return (R) results[slot];
    }

    /** The slots in use. */
    int[] slots() {
        int[] slots = new int[size];
        for (int slot = 0, count = 0; count < size; slot++) {
            slots[count] = slot;
            count += cells[2 * slot] == FREE ? 0 : 1;
        }
        return slots;
    }

    /** The hash of a slot's key, with the one that marks a free slot replaced by its neighbour. */
    long hash(int slot) {
        return cells[2 * slot];
    }

    /** What {@link #hash} gives for a key with this hash. */
    static long stored(long hash) {
        return hash == FREE ? FREE + 1 : hash;
    }

    /** Mixes again, since a table's keys may share a partition and arrive in the order of their hashes. */
    private int home(long hash) {
        return (int) ((hash * multiplier) >>> shift);
    }

    private void storeObject(int slot, R result) {
        if (numberType != null) {
            boxResults();
        }
        results[slot] = result;
    }

    private int capacity() {
        return cells.length / 2;
    }

    private void boxKeys() {
        keys = new Object[capacity()];
        for (int slot : slots()) {
            keys[slot] = key(slot);
        }
        keyType = null;
    }

    private void boxResults() {
        results = new Object[capacity()];
        for (int slot = 0; slot < capacity(); slot++) {
            if (cells[2 * slot] != FREE) {
                results[slot] = result(slot);
                cells[2 * slot + 1] = 0;
            }
        }
        numberType = null;
    }

    private void grow() {
        long[] oldCells = cells;
        Object[] oldKeys = keys;
        Object[] oldResults = results;
        cells = new long[2 * oldCells.length];
        keys = keyType == null ? new Object[capacity()] : UNBOXED;
        results = numberType == null ? new Object[capacity()] : UNBOXED;
        shift--;
        for (int old = 0; old < oldCells.length / 2; old++) {
            if (oldCells[2 * old] != FREE) {
                int slot = home(oldCells[2 * old]);
                while (cells[2 * slot] != FREE) {
                    slot = (slot + 1) & (capacity() - 1);
                }
                cells[2 * slot] = oldCells[2 * old];
                cells[2 * slot + 1] = oldCells[2 * old + 1];
                if (keyType == null) {
                    keys[slot] = oldKeys[old];
                }
                if (numberType == null) {
                    results[slot] = oldResults[old];
                }
            }
        }
    }
}
