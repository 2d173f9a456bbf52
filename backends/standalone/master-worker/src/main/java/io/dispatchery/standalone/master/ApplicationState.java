package io.dispatchery.standalone.master;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.backend.standalone.protocol.ApplicationDescription;
import io.dispatchery.backend.standalone.protocol.ClusterMessage;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorEnded;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorPlaced;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RegisterApplication;
import io.dispatchery.backend.standalone.protocol.ExecutorKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An application and the executors that it wants. */
final class ApplicationState extends Member {
    /** An executor that waits for longer than this tries the Workers that have failed again. */
    private static final long AVOIDED_NANOS = TimeUnit.MINUTES.toNanos(10);

    final ApplicationDescription description;

    /** The executors that have no Worker yet, oldest first, each with the reason that the application last heard. */
    final Map<String, String> waiting = new LinkedHashMap<>();

    /** The id of the Worker of each other executor. */
    final Map<String, String> placed = new LinkedHashMap<>();

    /** Its request to unregister, which is answered when its executors have ended. */
    @Nullable
    RpcCall<ClusterMessage> leave;

    private List<String> avoidedWorkers = List.of();
    private long avoidedSince;

    ApplicationState(RegisterApplication registration, RpcPeer peer, long now) {
        super(ClusterMessage.CLIENT_ENDPOINT, peer, now);
        description = registration.description();
        registration.wanted().forEach((id, workerId) -> (workerId.isEmpty() ? waiting : placed).put(id, workerId));
    }

    void avoid(List<String> workerIds) {
        avoidedWorkers = workerIds;
        avoidedSince = System.nanoTime();
    }

    boolean avoids(WorkerState worker) {
        return avoidedWorkers.contains(worker.offer.id()) && System.nanoTime() - avoidedSince < AVOIDED_NANOS;
    }

    long heldCores() {
        return (long) placed.size() * description.coresPerExecutor();
    }

    boolean isAtItsLimit() {
        return description.maxCores() > 0 && heldCores() + description.coresPerExecutor() > description.maxCores();
    }

    ExecutorKey key(String executorId) {
        return new ExecutorKey(description.id(), executorId);
    }

    void place(String executorId, WorkerState worker) {
        waiting.remove(executorId);
        placed.put(executorId, worker.offer.id());
        send(new ExecutorPlaced(executorId, worker.offer.id()));
    }

    /** Returns whether it wanted the executor. */
    boolean forget(String executorId) {
        return waiting.remove(executorId) != null || placed.remove(executorId) != null;
    }

    void ended(String executorId, ExitCause cause) {
        forget(executorId);
        send(new ExecutorEnded(key(executorId), cause));
    }

    @Override
    public String toString() {
        return "the application " + description.id();
    }
}
