package io.dispatchery.api.task;

import io.dispatchery.api.job.Needs;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcEndpointRef;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.api.rpc.RpcPeer;
import java.util.List;

/**
 * One launch of a {@linkplain Needs#asGang gang}, as one of its members sees it. A member is an attempt, and is known by
 * its partition. If one fails or is lost, the others are killed, and all run again in a new launch.
 *
 * <p>{@link #barrier}, {@link #allGather} and {@link #serve} are collective: every member makes the same calls in the
 * same order, from one thread at a time, and each call returns once all have made it. If a member makes another call,
 * or ends without it, the job fails. A kill interrupts the task's thread, and ends the wait of any other with an
 * {@link RpcException}.
 */
public interface Gang {
    /** The same for all members, and unique within the application. */
    long launchId();

    /** All members, in the order of their partitions. */
    List<Member> members();

    void barrier() throws InterruptedException;

    /**
     * Gives this value to all members, and returns theirs in the order of their partitions. The values pass through the
     * driver, so each may be as long as {@link TaskContext#resultLimit}, divided by the square of the gang's size.
     */
    List<byte[]> allGather(byte[] value) throws InterruptedException;

    /** Starts this member's own endpoint, which stops when the attempt ends. A member has at most one. */
    <M> void serve(RpcEndpoint<M> endpoint) throws InterruptedException;

    /** The endpoint that a member {@linkplain #serve serves}, over the connection of {@link #executor}. */
    <M> RpcEndpointRef<M> endpoint(int member, MessageCodec<M> codec) throws InterruptedException;

    /**
     * A member's executor, to reach the endpoints that {@linkplain Task.Provider#endpoints the kind declares}. The
     * connection is direct. It is opened on first use, and closed when this attempt ends.
     *
     * @throws RpcException if the executor cannot be reached
     */
    RpcPeer executor(int member) throws InterruptedException;

    /** Where a member runs. The host is that of its executor, as the driver saw it. */
    record Member(int partition, String executorId, String host) {}
}
