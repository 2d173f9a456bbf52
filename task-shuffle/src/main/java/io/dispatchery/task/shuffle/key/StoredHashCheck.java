package io.dispatchery.task.shuffle.key;

import io.dispatchery.task.shuffle.equality.StoredHash;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a key in which an object has stored a hash that may differ between JVMs. Equal copies from two JVMs would have
 * different hash codes in the third, which breaks whatever compares or uses those.
 */
final class StoredHashCheck {
    /** The search looks out for cycles from this depth on. */
    private static final int USUAL_DEPTH = 3;

    private final Function<Object, KeyShape> shapes;

    StoredHashCheck(Function<Object, KeyShape> shapes) {
        this.shapes = shapes;
    }

    void check(@Nullable Object value) {
        search(value, null, 0, null);
    }

    /** The keeper is the outermost object on the way to this part that stores its hash. */
    private void search(
            @Nullable Object part, @Nullable Object keeperAbove, int depth, @Nullable Set<Object> seenAbove) {
        if (part == null || part instanceof String || part instanceof Long || part instanceof Integer) {
            return;
        }
        KeyShape shape = shapes.apply(part);
        if (shape.kind() == KeyShape.Kind.VALUE) {
            return;
        }
        StoredHash stored = shape.storedHash();
        Object keeper = keeperAbove == null && stored.travelsWith(part) ? part : keeperAbove;
        if (keeper != null && !stored.usesOnlyFields()) {
            throw KeyShape.refusal(
                    keeper.getClass(),
                    "it stores its hashCode, which may differ between JVMs"
                            + (part == keeper
                                    ? ""
                                    : " since it holds a " + part.getClass().getName()),
                    "make the field with the hash transient and keep it out of equals");
        }
        // The search starts afresh below a keeper, since what it has seen so far was allowed more.
        boolean isNewSearch = depth == USUAL_DEPTH || (depth > USUAL_DEPTH && keeperAbove == null && keeper != null);
        Set<Object> seen = isNewSearch ? Collections.newSetFromMap(new IdentityHashMap<>(4)) : seenAbove;
        if (seen != null && !seen.add(part)) {
            return;
        }
        for (int field = 0; field < shape.fieldCount(); field++) {
            search(shape.field(field, part), keeper, depth + 1, seen);
        }
        for (Object inner : shape.parts(part)) {
            search(inner, keeper, depth + 1, seen);
        }
    }
}
