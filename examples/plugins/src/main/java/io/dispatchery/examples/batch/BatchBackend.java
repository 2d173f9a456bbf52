package io.dispatchery.examples.batch;

import io.dispatchery.api.backend.WaitingTasks;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.job.Needs;
import io.dispatchery.examples.batch.BatchScheduler.Event;
import io.dispatchery.examples.batch.BatchScheduler.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Runs each executor as one batch job. */
final class BatchBackend implements SchedulerBackend {
    private static final Duration NOTICE = Duration.ofSeconds(10);
    private static final int MACHINE_CORES = 16;
    private static final int MACHINE_GPUS = 4;

    private final BatchScheduler scheduler;
    private final Context context;

    /** This maps each executor's id to its job's. Core makes one call at a time, so this needs no lock. */
    private final Map<String, String> jobIds = new HashMap<>();

    BatchBackend(BatchScheduler scheduler, Context context) {
        this.scheduler = scheduler;
        this.context = context;
    }

    @Override
    public ExecutorProfile profileFor(WaitingTasks tasks, ExecutorProfile usual) {
        Needs needs = tasks.needs();
        int gpus = needs.resources().getOrDefault("gpu", 0);
        if (usual.suits(needs) || needs.cores() > MACHINE_CORES || gpus > MACHINE_GPUS) {
            return usual;
        }
        // The scheduler shows a job only its own GPUs, numbered from 0.
        List<String> addresses = IntStream.range(0, gpus).mapToObj(Integer::toString).toList();
        return usual.withCores(Math.max(usual.cores(), needs.cores())).withResource("gpu", addresses);
    }

    @Override
    public void start(ExecutorLaunch launch) throws IOException {
        String executorId = launch.executorId();
        Path home = context.scratchDirectory().resolve("executor-" + executorId);
        ExecutorLaunch filled = launch.fill("localhost", "").withHome(home.toString());
        Map<String, String> environment = new HashMap<>(filled.environment());
        environment.putAll(filled.credentials());
        List<String> command = filled.command(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                context.executorClassPath());
        int gpus = launch.profile().resources().getOrDefault("gpu", List.of()).size();
        Job job = new Job(command, environment, launch.cores(), launch.memoryBytes(), gpus);
        jobIds.put(executorId, scheduler.submit(job, event -> report(executorId, event)));
    }

    private void report(String executorId, Event event) {
        switch (event.state()) {
            case QUEUED -> context.queued(executorId, event.reason());
            case REFUSED -> context.refused(executorId, event.reason());
            case RUNNING -> context.running(executorId);
            case WARNED -> context.draining(executorId, NOTICE);
            case PREEMPTED -> context.exited(executorId, ExitCause.preempted(event.reason()));
            case ENDED -> context.exited(executorId, ExitCause.failed(event.reason()));
        }
    }

    @Override
    public void stop(String executorId) {
        String jobId = jobIds.remove(executorId);
        if (jobId != null) {
            scheduler.cancel(jobId);
        }
    }

    @Override
    public void close() {
        List.copyOf(jobIds.keySet()).forEach(this::stop);
    }
}
