package io.dispatchery.api.settings;

import java.util.List;
import java.util.Map;

/** The settings that choose plugins, and those that both core and plugins read. */
public final class StandardSettings {
    public static final Setting<String> BACKEND = Setting.text("backend", "local", "Where executors come from.");
    public static final Setting<String> EXECUTOR_BACKEND =
            Setting.text("executor.backend", "pool", "How an executor runs its attempts.");
    public static final Setting<String> TRANSPORT =
            Setting.text("transport", "", "How bytes move. By default, the transport that the backend asks for.");
    public static final Setting<String> STORE = Setting.text("store", "memory", "Where task output lives.");
    public static final Setting<String> SERIALIZER =
            Setting.text("serializer", "kryo", "How user values become bytes.");
    public static final Setting<String> POLICY = Setting.text("policy", "fifo", "Which job goes next.");
    public static final Setting<List<String>> LISTENERS = Setting.list("listeners", "", "The listeners to start.");
    public static final Setting<List<String>> ENDPOINTS =
            Setting.list("endpoints", "", "The plugin endpoints to start.");

    public static final Setting<List<String>> INTERCEPTORS =
            Setting.list("interceptors", "mdc", "The interceptors that wrap each attempt, outermost first.");
    public static final Setting<String> APPLICATION_NAME =
            Setting.text("application.name", "dispatchery", "The name that events and cluster managers show.");
    public static final Setting<Integer> EXECUTORS =
            Setting.integer("executors", 1, 0, 100_000, "How many executors to keep running.");
    public static final Setting<Integer> MAX_EXECUTORS = Setting.integer(
            "executors.max", 0, 0, 100_000, "If above `executors`, how many there may be while tasks wait.");
    public static final Setting<Integer> CORES =
            Setting.integer("executor.cores", 0, 0, 10_000, "Slots of each executor. With 0, the backend chooses.");
    public static final Setting<Long> MEMORY =
            Setting.size("executor.memory", "1g", "The heap of each executor process.");
    public static final Setting<Map<String, String>> RESOURCES =
            Setting.pairs("executor.resources", "Named resources of each executor, with their addresses: `gpu=0,1`.");
    public static final Setting<Map<String, String>> LABELS =
            Setting.pairs("executor.labels", "Labels of each executor: `zone=a,disk=ssd`.");
    public static final Setting<String> HOST = Setting.text(
            "host", "", "The address to listen on. By default loopback, unless the backend uses other machines.");
    public static final Setting<Integer> PORT =
            Setting.integer("port", 0, 0, 65_535, "The driver's port. With 0, any free one.");
    public static final Setting<String> ADVERTISED_HOST = new Setting<>(
            "advertised.host",
            "",
            "The name or address by which others reach the driver, a Master or a Worker, if that is not `host`.",
            SettingSyntax::reachableHost,
            false);
    public static final Setting<Integer> ADVERTISED_PORT = Setting.integer(
            "advertised.port", 0, 0, 65_535, "The port by which others reach it. With 0, the one that it listens on.");
    public static final Setting<String> SECRET_FILE = Setting.text(
            "secret.file", "", "A file with the secret. By default `DISPATCHERY_SECRET`, or else a random one.");
    public static final Setting<String> SCRATCH_DIRECTORY =
            Setting.text("scratch.dir", "", "Where spills and blocks go. By default the JVM's temporary directory.");

    public static final List<Setting<?>> ALL = List.of(
            BACKEND,
            EXECUTOR_BACKEND,
            TRANSPORT,
            STORE,
            SERIALIZER,
            POLICY,
            LISTENERS,
            ENDPOINTS,
            INTERCEPTORS,
            APPLICATION_NAME,
            EXECUTORS,
            MAX_EXECUTORS,
            CORES,
            MEMORY,
            RESOURCES,
            LABELS,
            HOST,
            PORT,
            ADVERTISED_HOST,
            ADVERTISED_PORT,
            SECRET_FILE,
            SCRATCH_DIRECTORY);

    private StandardSettings() {}
}
