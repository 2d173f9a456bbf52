package io.dispatchery.task.shuffle;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * A comparator that goes first by the natural order of one field, with null lowest. A sort by it orders encoded records
 * by a prefix of that field, and decodes only those that share one.
 */
public interface FieldOrder<T extends @Nullable Object> extends Comparator<T> {
    /** The field that is compared first. */
    @Nullable
    Object firstField(T value);

    /** Whether the highest first field comes first. */
    boolean isDescending();
}
