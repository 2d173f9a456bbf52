package io.dispatchery.testkit.simulator;

import static io.dispatchery.testkit.simulator.Referee.check;

import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.core.control.Assignment;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Holds the scheduler to its word that a job's tasks never started, and that they have stopped. */
final class Stops {
    /** For each job of which a task has begun, the executors of those that have not ended, by attempt. */
    private final Map<Long, Map<Long, String>> running = new HashMap<>();

    private final Set<Long> saidToHaveStarted = new HashSet<>();
    private final Set<Long> stopped = new HashSet<>();

    void began(Assignment attempt, String executorId) {
        long job = attempt.jobId();
        check(!stopped.contains(job) || saidToHaveStarted.contains(job), "a task started that never was to");
        running.computeIfAbsent(job, first -> new HashMap<>()).put(attempt.attemptId(), executorId);
    }

    void ended(Assignment attempt) {
        Map<Long, String> ofJob = running.get(attempt.jobId());
        if (ofJob != null) {
            ofJob.remove(attempt.attemptId());
        }
    }

    void started(long job) {
        check(!stopped.contains(job), "a job started after it had stopped");
        saidToHaveStarted.add(job);
    }

    void stopped(long job, Supplier<List<ExecutorInfo>> registered) {
        check(stopped.add(job), "a job stopped twice");
        check(!running.containsKey(job) || saidToHaveStarted.contains(job), "a task ran, and is said not to have");
        for (String busy : running.getOrDefault(job, Map.of()).values()) {
            check(
                    registered.get().stream()
                            .noneMatch(executor -> executor.id().equals(busy)),
                    "a job stopped while its task runs");
        }
    }

    int count() {
        return stopped.size();
    }
}
