package io.dispatchery.backend.slurm;

import com.google.auto.service.AutoService;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.backend.launch.NodeSettings;
import java.time.Duration;
import java.util.List;

/** Provides the backend {@code slurm}. */
@AutoService(SchedulerBackend.Provider.class)
public final class SlurmProvider implements SchedulerBackend.Provider {
    static final Setting<String> PARTITION =
            Setting.text("slurm.partition", "", "The partition of the executors' jobs. By default, Slurm's.");
    static final Setting<String> ACCOUNT =
            Setting.text("slurm.account", "", "The account that the jobs are charged to. By default, the user's.");
    static final Setting<Duration> TIME = Setting.duration(
            "slurm.time", "", "The time limit of each job, rounded up to minutes. By default, the partition's.");
    static final Setting<String> GPUS = Setting.text(
            "slurm.gpus",
            "",
            "The GPUs of each job: a count, or a type and a count such as `a100:2`. Tasks ask for them as `gpu`.");
    static final Setting<List<String>> OPTIONS =
            Setting.words("slurm.options", "More options for `sbatch`, quoted as in a shell.");
    static final Setting<String> LOG_DIRECTORY = Setting.text(
            "slurm.log.dir",
            "",
            "A directory that the nodes share, in which to keep the executors' logs."
                    + " By default they go in the home directory, and are deleted at the end.");
    static final Setting<Duration> POLL_INTERVAL = Setting.duration(
            "slurm.poll.interval",
            "2s",
            "The pause before one `squeue` asks for the state of all jobs. It doubles, up to 30 s, while nothing changes.");

    public SlurmProvider() {}

    @Override
    public String name() {
        return "slurm";
    }

    @Override
    public List<Setting<?>> settings() {
        return NodeSettings.and(PARTITION, ACCOUNT, TIME, GPUS, OPTIONS, LOG_DIRECTORY, POLL_INTERVAL);
    }

    @Override
    public SchedulerBackend create(SchedulerBackend.Context context) throws InterruptedException {
        return new SlurmBackend(context);
    }
}
