package io.dispatchery.core.code;

/** The class loaders that an executor runs jobs with, by the ids that the driver gave them. Thread-safe. */
public interface ExecutorLoaders {
    /** Never blocks. */
    ClassLoader loader(long id);

    /** Makes the loader ready for a job's first attempt. It may block. */
    default void prepare(ClassLoader loader) {}

    /** Frees what is kept for a loader that the host has let go. Asking for the loader again still works. */
    default void release(long id) {}
}
