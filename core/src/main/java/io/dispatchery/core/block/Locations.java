package io.dispatchery.core.block;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the winning outputs of consecutive partitions of a stage are. Never changed once made.
 *
 * @param first the partition that the arrays start with
 * @param holderOf for each partition, an index into {@code holders}, or one of the constants here
 * @param attemptOf for each partition, the attempt that wrote its block
 * @param result that of a value stage, and otherwise null
 */
@SuppressWarnings("ArrayRecordComponent") // One entry for each partition, and never compared.
public record Locations(
        long stageId, int first, List<Holder> holders, int[] holderOf, long[] attemptOf, byte @Nullable [] result) {
    /** There is no output now. Reading it is an error. */
    public static final int MISSING = -1;
    /** The winner wrote nothing, so there is no block and every segment is empty. */
    public static final int EMPTY = -2;
    /** The block is in a shared store, where every executor reads it directly. */
    public static final int SHARED = -3;

    public Locations(long stageId, int first, List<Holder> holders, int[] holderOf, long[] attemptOf) {
        this(stageId, first, holders, holderOf, attemptOf, null);
    }
}
