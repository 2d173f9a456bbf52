package io.dispatchery.core.settings;

import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.core.rpc.ListenAddress;
import io.dispatchery.core.rpc.PortRange;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** How executors are started, and how they behave. */
public final class ExecutorSettings {
    public static final Setting<List<String>> JAVA_OPTIONS = Setting.words(
            "executor.java.options",
            "More options for each executor's JVM, quoted as in a shell. They follow `executor.java.tuning`, and win.");
    public static final Setting<List<String>> JAVA_TUNING = new Setting<>(
            "executor.java.tuning",
            String.join(
                    " ",
                    // Code that runs for each record passes these counts within milliseconds. Code that runs at the
                    // start, or for each task, does not, and compiling it early takes more CPU than it gives back.
                    "-XX:Tier3InvocationThreshold=600",
                    "-XX:Tier3MinInvocationThreshold=300",
                    "-XX:Tier3CompileThreshold=6000",
                    "-XX:Tier4InvocationThreshold=50000",
                    "-XX:Tier4MinInvocationThreshold=5000",
                    "-XX:Tier4CompileThreshold=100000",
                    // The serial and parallel collectors leave the safepoints out of loops over an int. While the JVM
                    // waits for such a loop it stops the heartbeats too. These are the other collectors' defaults.
                    "-XX:+UseCountedLoopSafepoints",
                    "-XX:LoopStripMiningIter=1000",
                    // Compiled code would otherwise throw exceptions that have no message and no stack trace.
                    "-XX:-OmitStackTraceInFastThrow",
                    "-XX:+UseTransparentHugePages",
                    // The words from here on are left out if the user chooses a collector.
                    "-XX:+Use{{COLLECTOR}}GC",
                    "-XX:ParallelGCThreads={{GC_THREADS}}",
                    // Under G1, System.gc() would otherwise stop the heartbeats while it compacts a large heap.
                    "-XX:+ExplicitGCInvokesConcurrent",
                    // A heap that shrank after one stage would fault its pages in again for the next.
                    "-XX:MaxHeapFreeRatio=100"),
            "The options that [tune each executor's JVM](code.md#the-executors-jvm-options). `{{COLLECTOR}}` and"
                    + " `{{GC_THREADS}}` follow from its heap and cores.",
            JAVA_OPTIONS.parser(),
            false);
    public static final Setting<List<String>> CLASS_PATH = Setting.list(
            "executor.classpath",
            "",
            "More entries for each executor's class path, separated by commas. Jobs get from there only what the driver lacks.");
    public static final Setting<List<String>> PLUGINS = Setting.list(
            "executor.plugins",
            "",
            "Directories of plugin jars that each executor loads if it has them, as it must for a transport."
                    + " The option `--plugins` adds to these.");
    public static final Setting<List<String>> LIBRARY_PATH = Setting.list(
            "executor.library.path", "", "Directories with native libraries for each executor, separated by commas.");
    public static final Setting<Map<String, String>> ENVIRONMENT =
            Setting.pairs("executor.env", "More environment variables for each executor: `A=1,B=2`.");
    public static final Setting<Boolean> LISTEN = Setting.flag(
            "executor.listen",
            true,
            "Whether an executor has an address of its own. If not, its blocks are fetched through the driver.");
    public static final Setting<String> HOST = Setting.text(
            "executor.host",
            "",
            "The address that an executor listens on. By default, the one by which it reaches the driver.");
    public static final Setting<PortRange> PORTS = new Setting<>(
            "executor.ports",
            "0",
            "The ports of which an executor takes the first that is free: `7100-7131`. With 0, any.",
            PortRange::parse,
            false);
    public static final Setting<String> ADVERTISED_HOST = new Setting<>(
            "executor.advertised.host",
            "",
            "The name or address by which other executors reach it, if that is not `executor.host`.",
            StandardSettings.ADVERTISED_HOST.parser(),
            false);
    public static final Setting<Integer> ADVERTISED_PORT = Setting.integer(
            "executor.advertised.port",
            0,
            0,
            65_535,
            "The port that leads to the first of `executor.ports`. The others follow it. With 0, each is its own.");
    public static final Setting<Duration> DRIVER_TIMEOUT = Setting.duration(
            "driver.timeout", "5m", "How long the driver may be silent, though connected, before an executor ends.");

    public static final Setting<Duration> STOP_TIMEOUT = Setting.duration(
            "executor.stop.timeout",
            "5s",
            "How long an executor that is asked to stop has for its resources, its endpoints' `onStop` and its shutdown hooks.");

    public static final Setting<Integer> MAX_WAITING = Setting.integer(
            "executor.waiting.max",
            4096,
            1,
            Integer.MAX_VALUE,
            "How many tasks may wait for subtasks on one executor. Each holds a thread, and one more fails its job.");

    /** Those that say where an executor is. They travel in its launch, where placeholders are filled in. */
    public static final List<Setting<?>> ADDRESS = List.of(HOST, PORTS, ADVERTISED_HOST, ADVERTISED_PORT);

    public static final List<Setting<?>> ALL = List.of(
            JAVA_OPTIONS,
            JAVA_TUNING,
            CLASS_PATH,
            PLUGINS,
            LIBRARY_PATH,
            ENVIRONMENT,
            LISTEN,
            HOST,
            PORTS,
            ADVERTISED_HOST,
            ADVERTISED_PORT,
            DRIVER_TIMEOUT,
            STOP_TIMEOUT,
            MAX_WAITING);

    private ExecutorSettings() {}

    /** Where an executor listens, with the host that it takes if the settings name none. */
    public static ListenAddress address(Settings settings, String usualHost) {
        return new ListenAddress(
                        settings.get(HOST),
                        settings.get(PORTS),
                        PORTS.key(),
                        settings.get(ADVERTISED_HOST),
                        settings.get(ADVERTISED_PORT))
                .orAt(usualHost);
    }
}
