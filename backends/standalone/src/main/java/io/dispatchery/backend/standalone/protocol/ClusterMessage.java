package io.dispatchery.backend.standalone.protocol;

import io.dispatchery.api.backend.ExitCause;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The messages of a standalone cluster. Applications know which executors they want and Workers know which they run.
 * Each says all of that when it registers, so a Master needs to remember nothing.
 */
public sealed interface ClusterMessage {
    String MASTER_ENDPOINT = "master";
    String WORKER_ENDPOINT = "worker";
    String CLIENT_ENDPOINT = "app-client";

    /** Answered by {@link Registered}. The ends are recent ones, which the Master may have missed. */
    record RegisterWorker(WorkerOffer offer, boolean draining, List<Booking> running, List<ExecutorEnded> ended)
            implements ClusterMessage {}

    /**
     * Answered by {@link Registered}.
     *
     * @param wanted the id of each executor that it wants, with that of its Worker, or empty text if it knows of none
     */
    record RegisterApplication(ApplicationDescription description, Map<String, String> wanted)
            implements ClusterMessage {}

    /** The timeout is how long the Master lets the other end be silent. */
    record Registered(Duration timeout) implements ClusterMessage {}

    /** Answered by {@link Done}, if the Master knows the sender. */
    record Heartbeat() implements ClusterMessage {}

    record Done() implements ClusterMessage {}

    /** Answered by {@link Done} once its executors have ended. */
    record UnregisterApplication() implements ClusterMessage {}

    /** The Worker is about to end, and takes no more executors. */
    record WorkerDraining() implements ClusterMessage {}

    /** The Master passes over the Workers with these ids, for all of the application's executors that wait. */
    record RequestExecutor(String executorId, List<String> avoidedWorkers) implements ClusterMessage {}

    record LaunchExecutor(Booking booking, Command command) implements ClusterMessage {}

    /** Sent by an application or the Master. An operator asks it, and is answered by {@link Done}. */
    record KillExecutor(ExecutorKey key) implements ClusterMessage {}

    record ExecutorQueued(String executorId, String reason) implements ClusterMessage {}

    record ExecutorPlaced(String executorId, String workerId) implements ClusterMessage {}

    record ExecutorEnded(ExecutorKey key, ExitCause cause) implements ClusterMessage {}

    /** Answered by {@link ClusterStatus}. */
    record RequestStatus() implements ClusterMessage {}

    record ClusterStatus(List<WorkerStatus> workers, List<ApplicationStatus> applications) implements ClusterMessage {}

    record WorkerStatus(WorkerOffer offer, boolean connected, boolean draining, List<Booking> executors) {}

    record ApplicationStatus(ApplicationDescription description, boolean connected, int waitingExecutors) {}

    /** Asked of a Worker, and answered by {@link LogTail}. The name is the last part of the log's location. */
    record RequestLog(String name) implements ClusterMessage {}

    record LogTail(String text) implements ClusterMessage {}
}
