package io.dispatchery.core.serializer.graph;

import org.jspecify.annotations.Nullable;

/** Tells whether nothing in a value can change. In doubt the answer is no, which only costs a copy. */
public final class Immutability {
    private final Catalog catalog;
    private final Identities seen = new Identities();

    public Immutability(Catalog catalog) {
        this.catalog = catalog;
    }

    public boolean holdsFor(Object value) {
        try {
            return Scalars.includes(value) || holdsFor(value, 0);
        } catch (Refusal explainedByTheWriter) {
            return false;
        } finally {
            seen.clear();
        }
    }

    private boolean holdsFor(Object value, int depth) {
        if (value.getClass().isArray() || depth == DeepStack.SHALLOW) {
            return false;
        }
        @Nullable Object[] parts = frozenParts(value, catalog.of(value));
        if (parts == null) {
            return false;
        }
        for (Object part : parts) {
            if (part != null && !Scalars.includes(part) && seen.get(part) == Identities.ABSENT) {
                seen.put(part, 0);
                if (!holdsFor(part, depth + 1)) {
                    return false;
                }
            }
        }
        return true;
    }

    private static @Nullable Object @Nullable [] frozenParts(Object value, Shape shape) {
        try {
            return shape.frozenParts(value);
        } catch (Throwable e) {
            throw shape.failure("write", e);
        }
    }
}
