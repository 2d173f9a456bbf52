package io.dispatchery.standalone.master;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.backend.standalone.protocol.ApplicationDescription;
import io.dispatchery.backend.standalone.protocol.Booking;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorQueued;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.LaunchExecutor;
import io.dispatchery.backend.standalone.protocol.StandaloneSettings;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;

/** Gives waiting executors a Worker, or the reason why not. */
final class Allocator {
    private static final int MIB = 1 << 20;

    private Allocator() {}

    /**
     * The next executor goes to the application that holds the fewest cores, on the Worker with the most free ones.
     *
     * @param settled whether every Worker has had the time to register
     */
    static void allocate(Collection<ApplicationState> applications, Collection<WorkerState> workers, boolean settled) {
        Queue<ApplicationState> turns = new PriorityQueue<>(
                Comparator.comparingLong(ApplicationState::heldCores).thenComparingLong(next -> next.registeredAt));
        applications.stream().filter(Member::isConnected).forEach(turns::add);
        for (ApplicationState application = turns.poll(); application != null; application = turns.poll()) {
            if (application.waiting.isEmpty()) {
                continue;
            }
            ApplicationDescription description = application.description;
            Collection<WorkerState> trusted = trusted(application, workers);
            Optional<WorkerState> roomiest = trusted.stream()
                    .filter(worker -> worker.hasRoomFor(description))
                    .max(Comparator.comparingInt(WorkerState::freeCores));
            if (application.isAtItsLimit()) {
                queue(application, "the application holds all that " + StandaloneSettings.MAX_CORES.key() + " allows");
            } else if (roomiest.isPresent()) {
                launch(application, roomiest.get());
                turns.add(application);
            } else if (trusted.size() < workers.size()) {
                queue(application, "no Worker has room, but for one that failed to start an executor");
            } else {
                explain(application, workers, settled);
            }
        }
    }

    /** The Workers that the application does not avoid, or all if none of those could ever take its executor. */
    private static Collection<WorkerState> trusted(ApplicationState application, Collection<WorkerState> workers) {
        List<WorkerState> others =
                workers.stream().filter(worker -> !application.avoids(worker)).toList();
        return others.stream().anyMatch(worker -> isLargeEnough(worker, application.description)) ? others : workers;
    }

    private static boolean isLargeEnough(WorkerState worker, ApplicationDescription application) {
        return worker.offer.hasRoom(application.coresPerExecutor(), application.memoryPerExecutor(), List.of());
    }

    private static void launch(ApplicationState application, WorkerState worker) {
        ApplicationDescription description = application.description;
        String executorId = application.waiting.keySet().iterator().next();
        Booking booking = new Booking(
                application.key(executorId), description.coresPerExecutor(), description.memoryPerExecutor());
        worker.bookings.put(booking.key(), booking);
        worker.send(new LaunchExecutor(booking, description.command()));
        application.place(executorId, worker);
    }

    private static void explain(ApplicationState application, Collection<WorkerState> workers, boolean settled) {
        int cores = application.description.coresPerExecutor();
        long memory = application.description.memoryPerExecutor();
        String size = "cores=" + cores + " and memory=" + memory / MIB + "m";
        if (workers.isEmpty()) {
            queue(application, "no Worker has registered with the Master");
        } else if (workers.stream().anyMatch(worker -> isLargeEnough(worker, application.description))) {
            queue(application, "no Worker has " + size + " free");
        } else {
            String reason = "no Worker is large enough for " + size + "; lower executor.cores or executor.memory";
            if (settled) {
                List.copyOf(application.waiting.keySet())
                        .forEach(executorId -> application.ended(executorId, ExitCause.failed(reason)));
            } else {
                queue(application, reason);
            }
        }
    }

    private static void queue(ApplicationState application, String reason) {
        for (Map.Entry<String, String> request : application.waiting.entrySet()) {
            if (!request.setValue(reason).equals(reason)) {
                application.send(new ExecutorQueued(request.getKey(), reason));
            }
        }
    }
}
