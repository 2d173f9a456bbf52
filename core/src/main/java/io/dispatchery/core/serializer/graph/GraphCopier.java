package io.dispatchery.core.serializer.graph;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes what a reader would make of a value's encoding, with no bytes in between, and shares the parts that cannot change. It
 * gives up at a cycle, and at any object whose shape has no other way than to write it.
 */
public final class GraphCopier {
    private final Catalog catalog;
    private final Identities numbers = new Identities();
    /** By number; null while an object is being copied. */
    private final List<@Nullable Object> copies = new ArrayList<>();

    private @Nullable Shape lastShape;
    private @Nullable Class<?> lastType;
    private int depth;
    private boolean givenUp;

    public GraphCopier(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Copies a whole value that is no scalar and no array of primitives. Returns null if it gives up. */
    public @Nullable Object copyValue(Object value) {
        try {
            if (lastShape == null || value.getClass() != lastType || lastType == Class.class) {
                lastShape = catalog.of(value);
                lastType = value.getClass();
            }
            // The value itself takes no number: a cycle through it is found one round later.
            Object copy = copyContents(value, lastShape);
            return givenUp ? null : copy;
        } catch (Refusal explainedByTheWriter) {
            return null;
        } finally {
            if (!copies.isEmpty()) {
                numbers.clear();
                copies.clear();
            }
            givenUp = false;
            depth = 0;
        }
    }

    /** Copies a value that the current object holds. The result means nothing once the copier has given up. */
    public @Nullable Object copy(@Nullable Object part) {
        return part == null || Scalars.includes(part) || givenUp ? part : copyOnce(part);
    }

    /** Whether an object with these {@linkplain Shape#frozenParts frozen parts} can stand for its own copy. */
    public boolean sharesAll(@Nullable Object @Nullable [] parts) {
        for (int i = 0; parts != null && i < parts.length; i++) {
            if (copy(parts[i]) != parts[i]) {
                return false;
            }
        }
        return parts != null;
    }

    /** Returns the object, for a shape that cannot copy it. */
    public Object giveUp(Object value) {
        givenUp = true;
        return value;
    }

    public boolean hasGivenUp() {
        return givenUp;
    }

    private Object copyOnce(Object part) {
        int number = numbers.get(part);
        if (number != Identities.ABSENT) {
            Object known = copies.get(number);
            return known != null ? known : giveUp(part);
        }
        number = copies.size();
        numbers.put(part, number);
        copies.add(null);
        Object copy = part.getClass().isArray() ? PrimitiveArrays.copy(part) : null;
        copy = copy != null ? copy : copyContents(part, catalog.of(part));
        copies.set(number, copy);
        return copy;
    }

    private Object copyContents(Object value, Shape shape) {
        if (++depth > DeepStack.SHALLOW) {
            return giveUp(value);
        }
        try {
            return shape.copy(value, this);
        } catch (Throwable e) {
            throw shape.failure("copy", e);
        } finally {
            depth--;
        }
    }
}
