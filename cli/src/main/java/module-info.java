// The dispatchery command. It is open because picocli fills its commands, and the jobs' functions are serialized.
open module io.dispatchery.cli {
    requires info.picocli;
    requires io.dispatchery.client;
    requires io.dispatchery.backend.launch;
    requires io.dispatchery.console;
    requires io.dispatchery.core;
    requires io.dispatchery.format.csv;
    requires io.dispatchery.standalone;
    requires static com.google.auto.service;

    provides io.dispatchery.api.event.Listener.Provider with
            io.dispatchery.cli.terminal.TerminalProvider;
}
