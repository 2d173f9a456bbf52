package io.dispatchery.testkit.simulator;

import java.util.Arrays;
import java.util.function.LongSupplier;

/** What the tasks of a stage wait for, once they have read their inputs. */
interface Wait {
    /** How often a running attempt asks. */
    long POLL_NANOS = 20 * World.MILLIS;

    Wait NONE = partition -> true;
    Wait FOR_EVER = partition -> false;

    boolean isOver(int partition);

    /** Each task waits until all the others run at the same time as it does, or are past their own wait. */
    static Wait forEachOther(World world, int partitions) {
        long[] presentUntil = new long[partitions];
        return partition -> {
            presentUntil[partition] = Math.max(presentUntil[partition], world.now() + POLL_NANOS);
            boolean met = Arrays.stream(presentUntil).allMatch(until -> until >= world.now());
            presentUntil[partition] = met ? Long.MAX_VALUE : presentUntil[partition];
            return met;
        };
    }

    /** The tasks wait for the end of a job. The supplier gives its id, and submits it if nobody has yet. */
    static Wait forJob(Referee referee, LongSupplier jobId) {
        return partition -> !referee.unfinished().contains(jobId.getAsLong());
    }
}
