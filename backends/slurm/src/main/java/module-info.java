/** Executors as Slurm batch jobs. */
module io.dispatchery.backend.slurm {
    requires io.dispatchery.api;
    requires io.dispatchery.backend.launch;
    requires static com.google.auto.service;

    provides io.dispatchery.api.backend.SchedulerBackend.Provider with
            io.dispatchery.backend.slurm.SlurmProvider;
}
