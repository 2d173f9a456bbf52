package io.dispatchery.core.block;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;

/** A set of attempt ids. The ids of one stage lie close together, so each takes about a byte. Not thread-safe. */
final class AttemptSet {
    private static final int PAGE_SHIFT = 6;

    /** For each 64 ids, a word with a bit for each. No word is zero. */
    private final Map<Long, Long> pages = new HashMap<>(4);

    void add(long id) {
        Long page = id >> PAGE_SHIFT;
        pages.put(page, pages.getOrDefault(page, 0L) | bit(id));
    }

    boolean contains(long id) {
        return (pages.getOrDefault(id >> PAGE_SHIFT, 0L) & bit(id)) != 0;
    }

    /** Returns whether the id was there. */
    boolean remove(long id) {
        Long page = id >> PAGE_SHIFT;
        long before = pages.getOrDefault(page, 0L);
        long after = before & ~bit(id);
        if (after == 0) {
            pages.remove(page);
        } else {
            pages.put(page, after);
        }
        return after != before;
    }

    boolean isEmpty() {
        return pages.isEmpty();
    }

    void forEach(LongConsumer action) {
        for (Map.Entry<Long, Long> page : pages.entrySet()) {
            for (long bits = page.getValue(); bits != 0; bits &= bits - 1) {
                action.accept(page.getKey() << PAGE_SHIFT | Long.numberOfTrailingZeros(bits));
            }
        }
    }

    private static long bit(long id) {
        return 1L << (id & (Long.SIZE - 1));
    }
}
