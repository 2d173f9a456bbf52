package io.dispatchery.task.shuffle.equality;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is certain about two objects if a class's {@code equals} says that they are equal.
 *
 * @param family the nearest class of which both are instances, or null if none is known
 * @param parts parts in which both have equal values, in an order that is the same in every JVM
 * @param isComplete whether {@code equals} looks at nothing but those parts and a stored hash
 * @param usesStoredHash whether {@code equals} reads a field in which the object keeps its {@code hashCode}
 */
public record Comparison(@Nullable Class<?> family, List<Part> parts, boolean isComplete, boolean usesStoredHash) {
    /** All that can be said without reading any code. */
    public static final Comparison UNKNOWN = new Comparison(null, List.of(), false, false);
}
