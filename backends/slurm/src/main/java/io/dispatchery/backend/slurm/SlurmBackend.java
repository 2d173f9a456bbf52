package io.dispatchery.backend.slurm;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.backend.launch.DriverAddress;
import io.dispatchery.backend.launch.NodeSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Submits a batch job for each executor, and leaves it to a {@link JobWatcher}. */
final class SlurmBackend implements SchedulerBackend {
    private static final int NAME_LENGTH = 64;

    /** Executors are asked for in bursts, so a refusal stands for those that follow within this time. */
    private static final Duration REFUSAL_LIFE = Duration.ofSeconds(1);

    private final Context context;
    private final UserOptions userOptions;
    private final Slurm slurm;
    private final Configuration configuration;
    private final Logs logs;
    private final JobWatcher watcher;
    private @Nullable DispatcheryException refusal;
    private long refusedAt;

    SlurmBackend(Context context) throws InterruptedException {
        this(context, new Commands(context::scratchDirectory), JobWatcher.QUEUE_PATIENCE);
    }

    SlurmBackend(Context context, Commands commands, Duration queuePatience) throws InterruptedException {
        this.context = context;
        Settings settings = context.settings();
        String jobName = jobName(settings.get(StandardSettings.APPLICATION_NAME), context.applicationId());
        userOptions = new UserOptions(settings.get(SlurmProvider.OPTIONS), System.getenv());
        slurm = new Slurm(commands, jobName, userOptions);
        configuration = slurm.configuration();
        logs = new Logs(settings.get(SlurmProvider.LOG_DIRECTORY), jobName);
        watcher = new JobWatcher(context, slurm, configuration, logs, queuePatience);
    }

    /** It is also a filter, where a comma would separate names, and part of a file name. */
    static String jobName(String applicationName, String applicationId) {
        String plain = applicationName.replaceAll("[^A-Za-z0-9_-]", "_");
        return plain.substring(0, Math.min(plain.length(), NAME_LENGTH)) + "-" + applicationId;
    }

    @Override
    public Optional<String> driverHost() {
        return DriverAddress.towards(configuration.controller());
    }

    @Override
    public ExecutorProfile usualProfile(ExecutorProfile described) {
        return Gpus.addTo(described, context.settings().get(SlurmProvider.GPUS));
    }

    @Override
    public void start(ExecutorLaunch launch) throws IOException {
        if (refusal == null || System.nanoTime() - refusedAt > REFUSAL_LIFE.toNanos()) {
            try {
                submit(launch, launch.avoidedNodes());
                return;
            } catch (DispatcheryException e) {
                refusal = e;
                refusedAt = System.nanoTime();
            }
        }
        if (refusal instanceof Commands.Failure && !Refusals.isLastingError(refusal)) {
            context.refused(launch.executorId(), String.valueOf(refusal.getMessage()));
        } else {
            throw refusal;
        }
    }

    private void submit(ExecutorLaunch launch, List<String> avoidedNodes) throws IOException {
        BatchJob batch = new BatchJob(
                launch,
                context.settings(),
                NodeSettings.sharedClassPath(context),
                logs.of(launch.executorId()),
                logs.areKept());
        try {
            String script = batch.script(configuration.managesGpus());
            watcher.add(
                    launch.executorId(),
                    () -> slurm.submit(batch.options(userOptions), avoidedNodes, script, launch.credentials()),
                    !avoidedNodes.isEmpty());
        } catch (Commands.Failure e) {
            if (avoidedNodes.isEmpty() || !Refusals.isLastingError(e)) {
                throw e;
            }
            // No other node may suit the job.
            submit(launch, List.of());
        }
    }

    @Override
    public void disconnected(String executorId) {
        watcher.expectEnd(executorId);
    }

    @Override
    public void stop(String executorId) {
        watcher.cancel(executorId);
    }

    @Override
    public void close() {
        try {
            watcher.close();
        } finally {
            logs.deleteUnlessKept();
        }
    }
}
