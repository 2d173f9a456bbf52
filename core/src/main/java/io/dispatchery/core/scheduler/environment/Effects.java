package io.dispatchery.core.scheduler.environment;

import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.WaitingTasks;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.job.Stage;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The world outside the scheduler. No method blocks, or calls back. */
public interface Effects {
    /** A monotonic clock. */
    long nanoTime();

    /** The time that events show. Nothing is decided by it. */
    Instant wallTime();

    /** Has the scheduler's {@code alarm} called once, after this long. */
    void setAlarm(long nanos);

    /** Has the scheduler's {@code profileOffered} or {@code profileNotOffered} called once, with the backend's answer. */
    void askForProfile(WaitingTasks tasks);

    /** With no profile, the executor is as the settings describe it. */
    void startExecutor(String executorId, @Nullable ExecutorProfile profile, List<String> avoidedNodes);

    void stopExecutor(String executorId);

    /** An executor registered or left, or none will come any more. */
    void clusterChanged();

    /** Tells the host that an executor with a resident of this stage drains or has left. */
    void evicted(Stage resident, String reason);

    void publish(List<Event> events);

    /** Whether a listener that applies back-pressure has so many events waiting that nothing should be launched. */
    boolean listenersAreBehind();

    /** Logs what an operator should know, such as a lost executor. */
    void warn(String line);

    /** Logs what is routine, such as a retry. */
    void inform(String line);
}
