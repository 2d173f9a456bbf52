/** Executors as child processes, or started by someone else. */
module io.dispatchery.backend.process {
    requires io.dispatchery.api;
    requires io.dispatchery.backend.launch;
    requires static com.google.auto.service;

    provides io.dispatchery.api.backend.SchedulerBackend.Provider with
            io.dispatchery.backend.process.ExternalBackend.Provider,
            io.dispatchery.backend.process.ProcessBackend.Provider;
}
