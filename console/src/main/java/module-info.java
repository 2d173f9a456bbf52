/** The web console, the event log and Micrometer metrics. */
module io.dispatchery.console {
    requires transitive io.dispatchery.api;
    requires io.dispatchery.backend.launch;
    requires transitive micrometer.core;
    requires jdk.httpserver;
    requires micrometer.registry.prometheus;
    requires static com.fasterxml.jackson.core;
    requires static com.google.auto.service;

    exports io.dispatchery.console.log;
    exports io.dispatchery.console.metrics;
    exports io.dispatchery.console.web;
    exports io.dispatchery.console.model to
            io.dispatchery.cli;

    provides io.dispatchery.api.event.Listener.Provider with
            io.dispatchery.console.log.EventLogProvider,
            io.dispatchery.console.metrics.MicrometerProvider,
            io.dispatchery.console.web.ConsoleProvider;
}
