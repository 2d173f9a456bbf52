package io.dispatchery.core.serializer.graph;

import java.util.Arrays;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Maps objects to numbers by identity. Most values hold only a few, and scanning those is quicker than hashing them. */
final class Identities {
    static final int ABSENT = -1;
    private static final int FEW = 16;

    private final @Nullable Object[] few = new Object[FEW];
    private final int[] numbers = new int[FEW];
    private @Nullable IdentityHashMap<Object, Integer> more;
    private int size;

    int size() {
        return size;
    }

    int get(Object object) {
        if (more != null) {
            return more.getOrDefault(object, ABSENT);
        }
        for (int i = size - 1; i >= 0; i--) {
            if (few[i] == object) {
                return numbers[i];
            }
        }
        return ABSENT;
    }

    /** The object must be absent. */
    void put(Object object, int number) {
        if (size < FEW) {
            few[size] = object;
            numbers[size] = number;
        } else {
            many().put(object, number);
        }
        size++;
    }

    private IdentityHashMap<Object, Integer> many() {
        if (more == null) {
            more = new IdentityHashMap<>(4 * FEW);
            for (int i = 0; i < FEW; i++) {
                more.put(few[i], numbers[i]);
            }
        }
        return more;
    }

    void clear() {
        Arrays.fill(few, 0, Math.min(size, FEW), null);
        more = null;
        size = 0;
    }
}
