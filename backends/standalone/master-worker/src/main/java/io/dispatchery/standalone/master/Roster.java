package io.dispatchery.standalone.master;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ApplicationStatus;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ClusterStatus;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.Done;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.WorkerStatus;
import io.dispatchery.backend.standalone.protocol.ExecutorKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What applications want and what Workers run. Messages only change those two accounts. {@link #review} then acts on
 * where they differ, and so does the same after a start, a lost link or a restart of the Master.
 *
 * <p>Time is counted in the Master's own ticks, so a Master that was paused takes nobody for silent.
 */
final class Roster {
    private static final Logger LOG = LoggerFactory.getLogger(Roster.class);

    final Map<String, WorkerState> workers = new LinkedHashMap<>();
    final Map<String, ApplicationState> applications = new LinkedHashMap<>();

    private final long timeout;
    private long now;

    Roster(long timeoutTicks) {
        this.timeout = timeoutTicks;
    }

    long now() {
        return now;
    }

    void tick() {
        now++;
        for (WorkerState worker : List.copyOf(workers.values())) {
            if (now - worker.heardAt > timeout) {
                remove(worker, "was silent for too long");
            }
        }
        for (ApplicationState application : List.copyOf(applications.values())) {
            if (now - application.heardAt > timeout) {
                LOG.warn("Removed {}, which was silent for too long", application);
                application.disconnect("the application was silent for too long");
                applications.remove(application.description.id());
            }
        }
    }

    void remove(WorkerState worker, String why) {
        LOG.info("Removed {}, which {}", worker, why);
        worker.disconnect("the Worker " + why);
        workers.remove(worker.offer.id());
        for (ExecutorKey key : worker.bookings.keySet()) {
            ApplicationState owner = applications.get(key.applicationId());
            if (owner != null && worker.offer.id().equals(owner.placed.get(key.executorId()))) {
                owner.ended(key.executorId(), ExitCause.preempted(worker + " " + why));
            }
        }
    }

    void review() {
        for (WorkerState worker : workers.values()) {
            for (ExecutorKey key : worker.bookings.keySet()) {
                adoptOrKill(key, worker);
            }
        }
        for (ApplicationState application : List.copyOf(applications.values())) {
            if (application.leave != null && isGone(application)) {
                LOG.info("Unregistered {}", application);
                application.leave.reply(new Done());
                applications.remove(application.description.id());
            } else if (application.isConnected()) {
                reportEnds(application);
            }
        }
        Allocator.allocate(applications.values(), workers.values(), now > timeout);
    }

    private void adoptOrKill(ExecutorKey key, WorkerState worker) {
        ApplicationState owner = applications.get(key.applicationId());
        if (owner == null) {
            // The owner may be on its way here too, after a restart or from another Master.
            if (now - worker.registeredAt > timeout) {
                worker.kill(key);
            }
        } else if (owner.waiting.containsKey(key.executorId()) && !worker.isKilling(key)) {
            owner.place(key.executorId(), worker);
        } else if (!worker.offer.id().equals(owner.placed.get(key.executorId()))) {
            worker.kill(key);
        }
    }

    private void reportEnds(ApplicationState application) {
        Map.copyOf(application.placed).forEach((executorId, workerId) -> {
            WorkerState worker = workers.get(workerId);
            ExecutorKey key = application.key(executorId);
            if (worker != null && !worker.bookings.containsKey(key)) {
                application.ended(executorId, worker.endOf(key));
            } else if (worker == null && now - application.registeredAt > timeout) {
                application.ended(executorId, ExitCause.preempted("its Worker has not registered with the Master"));
            }
        });
    }

    private boolean isGone(ApplicationState application) {
        return workers.values().stream()
                .filter(Member::isConnected)
                .flatMap(worker -> worker.bookings.keySet().stream())
                .noneMatch(key -> key.applicationId().equals(application.description.id()));
    }

    ClusterStatus status() {
        return new ClusterStatus(
                workers.values().stream()
                        .map(worker -> new WorkerStatus(
                                worker.offer,
                                worker.isConnected(),
                                worker.draining,
                                List.copyOf(worker.bookings.values())))
                        .toList(),
                applications.values().stream()
                        .map(application -> new ApplicationStatus(
                                application.description.withoutCommand(),
                                application.isConnected(),
                                application.waiting.size()))
                        .toList());
    }
}
