package io.dispatchery.api.task;

/** A {@linkplain TaskContext#broadcast broadcast value} whose copy on an executor holds something that must be freed. */
@FunctionalInterface
public interface Releasable {
    /**
     * Called once for each copy that an executor decoded: when the broadcast is closed and no stage uses the copy, when
     * its class loader is let go, or when the executor stops. It may block. What it throws is logged.
     */
    void release() throws Exception;
}
