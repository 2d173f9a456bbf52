package io.dispatchery.task.shuffle;

/** Takes the records of one map attempt. Keys and values may be null. */
public interface PairWriter<K, V> {
    /** Captures the record: the caller may change its key and value afterwards. */
    void write(K key, V value) throws Exception;

    /** Completes the attempt's output. */
    void finish() throws Exception;

    /**
     * Asked once {@link #write} has thrown: whether it was at work on the record that it was given, and not on one that
     * it had held back. The failure then names that record, and otherwise says "at or before" it.
     */
    default boolean failedOnLastRecord() {
        return false;
    }
}
