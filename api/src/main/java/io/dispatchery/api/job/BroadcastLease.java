package io.dispatchery.api.job;

/**
 * Keeps a broadcast value where tasks can ask for it by its id. After the close, only {@linkplain
 * Stage#withBroadcastLeases stages that name it} keep it.
 */
public interface BroadcastLease extends Lease {
    long id();

    /** Has a {@linkplain SchedulerLoop step} run once the lease is closed and no stage keeps the value. Call it before the close. */
    default void whenFreed(Runnable step) {
        throw new UnsupportedOperationException();
    }

    /** The length of the encoded value, or zero if that is not known. */
    default long bytes() {
        return 0;
    }
}
