package io.dispatchery.backend.slurm;

/**
 * A job, as {@code sbatch} names it.
 *
 * @param cluster the one that took it, or nothing if none was chosen
 */
record JobId(String number, String cluster) {
    /** A federation puts the number of a job's first cluster above these bits. */
    private static final int LOCAL_BITS = 26;

    /** Whether it is in a federation, where its number is unique and any of the clusters may run it. */
    boolean isFederated() {
        return Long.parseLong(number) >> LOCAL_BITS != 0;
    }

    /** Whether a job of this number on that cluster is this one. */
    boolean mayBeOn(String other) {
        return cluster.isEmpty() || cluster.equals(other) || isFederated();
    }
}
