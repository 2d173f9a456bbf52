package io.dispatchery.task.shuffle;

/**
 * A value whose natural order goes first by that of one part, with null lowest. A sort orders encoded records by a
 * prefix of that part, and decodes only those that share one.
 */
public interface OrderedByKey<K> {
    /** The part that is compared first. */
    K key();
}
