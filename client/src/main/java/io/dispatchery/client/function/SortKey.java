package io.dispatchery.client.function;

import java.io.Serializable;
import java.util.function.Function;

/** Gives the field of a value that a {@link SerializableComparator} compares. */
@FunctionalInterface
public interface SortKey<T, U> extends Function<T, U>, Serializable {}
